// Runs the grammar in the tokenizer that VS Code itself uses.
const assert = require("node:assert");
const fs = require("node:fs");
const { test } = require("node:test");
const oniguruma = require("vscode-oniguruma");
const textmate = require("vscode-textmate");

const engine = fs.readFileSync(require.resolve("vscode-oniguruma/release/onig.wasm"));
const grammar = new textmate.Registry({
  onigLib: oniguruma.loadWASM(engine).then(() => oniguruma),
  loadGrammar: async () => require("./mpsim.tmLanguage.json"),
}).loadGrammar("source.mpsim");

// Each highlighted piece of the text, with the first two parts of its scope.
async function highlighted(text) {
  const found = [];
  let state = textmate.INITIAL;
  for (const line of text.split("\n")) {
    const { tokens, ruleStack } = (await grammar).tokenizeLine(line, state);
    state = ruleStack;
    for (const { startIndex, endIndex, scopes } of tokens.filter((t) => t.scopes.length > 1)) {
      found.push(`${line.slice(startIndex, endIndex)} ${scopes.at(-1).split(".", 2).join(".")}`);
    }
  }
  return found.join(", ");
}

const cases = {
  "circuit größe(n = 0x1f) {":
    "circuit storage.type, größe entity.name, = keyword.operator, 0x1f constant.numeric",
  "cell h2 sigmoid threshold 1.5e-3 # cell":
    "cell storage.type, sigmoid support.type, threshold keyword.other, 1.5e-3 constant.numeric, # cell comment.line",
  "a -| y delay len(x)": "-| keyword.control, delay keyword.other, len support.function",
  "cellé, inputs, unit.reset, state.y, reset: sum": "",
  '"a # b\nlet': '" string.quoted, a # b string.quoted, let storage.type',
  '"\\"" if': '" string.quoted, \\" constant.character, " string.quoted, if keyword.control',
};
for (const [text, expected] of Object.entries(cases)) {
  test(text, async () => assert.equal(await highlighted(text), expected));
}
