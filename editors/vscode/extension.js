// Starts `mpsim lsp`. Highlighting needs no code: package.json names the grammar.
const os = require("node:os");
const vscode = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

let client;
let restarts = Promise.resolve();

async function stop() {
  if (client?.isRunning()) await client.stop();
}

async function start(watcher) {
  if (!vscode.workspace.isTrusted) return;
  const settings = vscode.workspace.getConfiguration("mpsim");
  const command = settings.get("path");
  const args = ["lsp", ...settings.get("include").flatMap((folder) => ["--include", folder])];
  client = new LanguageClient(
    "mpsim",
    "mpsim",
    // Windows looks for a command in the current folder first, which may hold a student's files.
    { command, args, options: { cwd: os.homedir() } },
    {
      documentSelector: ["file", "untitled"].map((scheme) => ({ scheme, language: "mpsim" })),
      synchronize: { fileEvents: watcher },
    },
  );
  try {
    await client.start();
  } catch {
    vscode.window.showErrorMessage(
      `Cannot start "${command} lsp". Put the full path of mpsim into the setting mpsim.path.`,
    );
  }
}

exports.activate = (context) => {
  const watcher = vscode.workspace.createFileSystemWatcher("**/*.mp");
  // One restart waits for the other, so that there is never more than one server.
  const restart = () => (restarts = restarts.then(stop).catch(console.error).then(() => start(watcher)));
  context.subscriptions.push(
    watcher,
    vscode.workspace.onDidGrantWorkspaceTrust(restart),
    vscode.workspace.onDidChangeConfiguration((change) => change.affectsConfiguration("mpsim") && restart()),
  );
  return restart();
};

exports.deactivate = () => restarts.then(stop);
