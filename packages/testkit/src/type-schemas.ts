import { join } from "node:path";
import { API, SymbolFlags, TypeFlags } from "typescript/sync";

// The libraries for this need an older compiler, and get null in an enum or an intersection's fields wrong.

const ROOT = join(import.meta.dirname, "../../..");
const ABSENT = TypeFlags.Undefined | TypeFlags.Void;
const PLAIN = {
  string: TypeFlags.String | TypeFlags.TemplateLiteral,
  number: TypeFlags.Number,
  boolean: TypeFlags.Boolean,
  null: TypeFlags.Null,
};

/** A JSON Schema for each field of an exported type, null for a void one, and the named types that they share. */
export function typeSchemas(file: string, exported: string) {
  const api = new API({ cwd: ROOT });
  try {
    const config = join(ROOT, "tsconfig.json");
    const { checker } = api.createSnapshot({ openProjects: [config] }).getConfiguredProject(config);
    const symbol = checker.getMemberInModuleExports(checker.getSymbolOfSourceFile(file), exported);
    const { schemaOf, schemas } = converter(checker);
    const fields = sorted(checker.getDeclaredTypeOfSymbol(symbol).getProperties()).map((field) => {
      const type = checker.getTypeOfSymbol(field);
      return [field.name, type.flags & ABSENT ? null : schemaOf(type)];
    });
    return { fields: Object.fromEntries(fields), schemas };
  } finally {
    api.close();
  }
}

const sorted = (symbols) => symbols.toSorted((one, other) => (one.name < other.name ? -1 : 1));

function converter(checker) {
  const schemas = {};
  const names = new Map();

  function schemaOf(type) {
    const alias = type.getAliasSymbol()?.name;
    if (!alias || type.getAliasTypeArguments().length) return describe(type);
    if (!names.has(type.id)) {
      let name = alias;
      for (let count = 2; name in schemas; count++) name = `${alias}${count}`;
      names.set(type.id, name);
      // The name is taken first, because a type may contain itself.
      schemas[name] = {};
      schemas[name] = describe(type);
    }
    return { $ref: `#/components/schemas/${names.get(type.id)}` };
  }

  function describe(type) {
    const plain = Object.keys(PLAIN).find((name) => type.flags & PLAIN[name]);
    if (plain) return { type: plain };
    if (type.flags & TypeFlags.Unknown) return {};
    if (type.isLiteralType()) return { type: typeof type.value, enum: [type.value] };
    if (type.isUnionType()) return unionOf(type);
    if (checker.isArrayType(type) || type.isTupleType())
      return { type: "array", items: schemaOf(type.getNumberIndexType()) };
    const isData = (type.isObjectType() || type.isIntersectionType()) && !type.getCallSignatures().length;
    if (!isData) throw new Error(`${checker.typeToString(type)} is not JSON.`);
    return objectOf(type);
  }

  function unionOf(type) {
    const members = type.getTypes().filter(({ flags }) => !(flags & ABSENT));
    const values = members.filter((one) => one.isLiteralType()).map(({ value }) => value);
    const choices = [
      ...[...new Set(values.map((value) => typeof value))].map((kind) => {
        const ofKind = values.filter((value) => typeof value === kind).sort();
        return kind === "boolean" && ofKind.length === 2 ? { type: kind } : { type: kind, enum: ofKind };
      }),
      ...members.filter((one) => !one.isLiteralType() && !(one.flags & TypeFlags.Null)).map(schemaOf),
      ...(members.some(({ flags }) => flags & TypeFlags.Null) ? [{ type: "null" }] : []),
    ];
    return choices.length === 1 ? choices[0] : { anyOf: choices };
  }

  function objectOf(type) {
    const properties = {};
    const required = [];
    for (const field of sorted(type.getProperties())) {
      const value = checker.getTypeOfSymbol(field);
      if (value.flags & (ABSENT | TypeFlags.Never)) continue;
      const description = field.getDocumentationComment(checker).replace(/\s+/g, " ");
      properties[field.name] = { ...schemaOf(value), ...(description && { description }) };
      const mayBeAbsent = value.isUnionType() && value.getTypes().some(({ flags }) => flags & ABSENT);
      if (!(field.flags & SymbolFlags.Optional) && !mayBeAbsent) required.push(field.name);
    }
    const rest = type.getStringIndexType();
    return { type: "object", properties, required, ...(rest && { additionalProperties: schemaOf(rest) }) };
  }

  return { schemaOf, schemas };
}
