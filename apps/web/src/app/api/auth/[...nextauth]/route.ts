import NextAuth from "next-auth";
import { authConfig } from "@/server/auth";
import { getEngine } from "@/server/engine";

export const { GET, POST } = NextAuth(() => authConfig(getEngine())).handlers;
