import { parseSync, Visitor } from "oxc-parser";

export type Import = {
  specifier: string;
  line: number;
  /** `type` is erased by the compiler. `import { type A }` is not: it still loads the module. */
  kind: "static" | "dynamic" | "type";
};

/** Every module that a source file names, by parsing it. */
export function readImports(file: string, source: string): Import[] {
  const found: Import[] = [];
  const add = (node: { start: number; value?: unknown } | null | undefined, kind: Import["kind"]): void => {
    if (typeof node?.value !== "string") return;
    found.push({ specifier: node.value, kind, line: source.slice(0, node.start).split("\n").length });
  };
  new Visitor({
    ImportDeclaration: (node) => add(node.source, node.importKind === "type" ? "type" : "static"),
    ExportNamedDeclaration: (node) => add(node.source, node.exportKind === "type" ? "type" : "static"),
    ExportAllDeclaration: (node) => add(node.source, node.exportKind === "type" ? "type" : "static"),
    ImportExpression: (node) => add(node.source, "dynamic"),
    TSImportType: (node) => add(node.source, "type"),
    CallExpression({ callee, arguments: [first] }) {
      if (callee.type === "Identifier" && callee.name === "require") add(first, "static");
    },
  }).visit(parseSync(file, source).program);
  return found;
}
