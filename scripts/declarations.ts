// Makes one declaration file for an entry point, with only the types that its exports use. The declarations of whole
// source files would import packages that users do not have.
import { readFileSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import ts from 'typescript';

const parsed = new Map<string, ts.SourceFile>();

function declarationsIn(path: string): readonly ts.Statement[] {
  let file = parsed.get(path);
  if (!file) {
    const source = readFileSync(path, 'utf8');
    const text = path.endsWith('.d.ts') ? source : ts.transpileDeclaration(source, { fileName: path }).outputText;
    parsed.set(path, (file = ts.createSourceFile(path, text, ts.ScriptTarget.Latest, true)));
  }
  return file.statements;
}

/** The names that a statement declares, imports or re-exports. */
function namesOf(statement: ts.Statement): string[] {
  if (ts.isVariableStatement(statement)) {
    return statement.declarationList.declarations.map(({ name }) => name.getText());
  }
  const list = ts.isImportDeclaration(statement)
    ? statement.importClause?.namedBindings
    : ts.isExportDeclaration(statement) && statement.exportClause;
  if (list && 'elements' in list) return list.elements.map(({ name }) => name.text);
  return 'name' in statement ? [(statement.name as ts.Identifier).text] : [];
}

function moduleOf(statement: ts.Statement): string | undefined {
  return (statement as { moduleSpecifier?: ts.StringLiteral }).moduleSpecifier?.text;
}

/** The names of the types and values that a declaration refers to. */
function referencesIn(node: ts.Node): string[] {
  if (node.kind === ts.SyntaxKind.AnyKeyword) throw new Error(`annotate its type: ${node.parent.getText()}`);
  const names = ts.isTypeReferenceNode(node) ? [node.typeName] : [];
  const others = ts.isTypeQueryNode(node)
    ? [node.exprName]
    : ts.isExpressionWithTypeArguments(node)
      ? [node.expression]
      : [];
  return [
    ...[...names, ...others].map((name) => name.getText().replace(/\..*/, '')),
    ...node.getChildren().flatMap(referencesIn),
  ];
}

export function declarationsOf(entry: string): string {
  const imports = new Set<string>();
  const included = new Map<string, ts.Statement>();

  const include = (path: string, name: string): void => {
    // A name that no statement has is a global or a type parameter.
    const statement = declarationsIn(path).find((one) => namesOf(one).includes(name));
    if (!statement || included.get(name) === statement) return;
    const module = moduleOf(statement);
    if (module?.startsWith('.')) include(resolve(dirname(path), module.replace(/\.js$/, '.d.ts')), name);
    else if (module) imports.add(`import { ${name} } from '${module}';`);
    else if (included.has(name)) throw new Error(`two public types are named ${name}; rename that of ${path}`);
    else {
      included.set(name, statement);
      for (const reference of referencesIn(statement)) include(path, reference);
    }
  };

  const exported = declarationsIn(entry).filter((statement) => statement.getText().startsWith('export '));
  for (const name of exported.flatMap(namesOf)) include(entry, name);
  const isPublic = (name: string): boolean => exported.some((statement) => namesOf(statement).includes(name));
  const texts = [...included].map(([name, statement]) => {
    // A constant that is there only for its type is no export of the bundle.
    const isHidden = ts.isVariableStatement(statement) && !isPublic(name);
    return statement
      .getFullText()
      .trim()
      .replace(isHidden ? /^export /m : /^$/, '');
  });
  return `${[...imports, ...texts, 'export {};'].join('\n')}\n`;
}
