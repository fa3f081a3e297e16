import { createContext, use } from "react";

export const OpenPaletteContext = createContext(() => {});

export function useOpenPalette(): () => void {
  return use(OpenPaletteContext);
}
