//! Where Cargo has put the library and the examples.

use std::env;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::LazyLock;

use serde_json::Value;

const FEATURES: [(&str, bool); 8] = [
    ("cluster", cfg!(feature = "cluster")),
    ("default", cfg!(feature = "default")),
    ("derive", cfg!(feature = "derive")),
    ("disk", cfg!(feature = "disk")),
    ("encoded", cfg!(feature = "encoded")),
    ("fxhash", cfg!(feature = "fxhash")),
    ("parallel", cfg!(feature = "parallel")),
    ("serde", cfg!(feature = "serde")),
];

/// Cargo's messages on building the examples, so that a run of one test never meets stale ones.
static MESSAGES: LazyLock<Vec<Value>> = LazyLock::new(|| {
    let mut build = Command::new(env!("CARGO"));
    build.args(["build", "--quiet", "--offline", "--profile=test", "--examples"]);
    build.args(["--message-format=json-render-diagnostics", "--no-default-features"]);
    build.arg("--target-dir").arg(Path::new(env!("CARGO_TARGET_TMPDIR")).parent().unwrap());
    // With this program's own features, `cargo test` has built everything already.
    build.args(FEATURES.iter().filter(|it| it.1).map(|it| format!("--features={}", it.0)));
    let output = build.stderr(Stdio::inherit()).output().unwrap();
    assert!(output.status.success(), "the examples do not build");
    let lines = str::from_utf8(&output.stdout).unwrap().lines();
    lines.map(|line| serde_json::from_str(line).unwrap()).collect()
});

/// The file that was built for the example `name`, or for the library of that name.
pub fn built(name: &str) -> PathBuf {
    let message = MESSAGES.iter().find(|message| message["target"]["name"] == name);
    message.expect("no such target")["filenames"][0].as_str().unwrap().into()
}

/// The compiler, for a crate that uses the `libraries` as they were built for the tests.
pub fn rustc(libraries: &[&str]) -> Command {
    let mut rustc = Command::new(env::var_os("RUSTC").unwrap_or("rustc".into()));
    rustc.args(["--edition=2024", "--cap-lints=allow"]);
    rustc.args(libraries.iter().map(|name| format!("--extern={name}={}", built(name).display())));
    rustc.arg(format!("-Ldependency={}", built("clap").parent().unwrap().display()));
    rustc
}

/// Makes an optimised build of an example in `folder`.
pub fn optimised(name: &str, folder: &Path) -> PathBuf {
    let mut rustc = rustc(&["statewave", "clap", "encoding_rs_io", "indicatif"]);
    rustc.args(FEATURES.iter().filter(|it| it.1).map(|it| format!("--cfg=feature=\"{}\"", it.0)));
    rustc
        .args([
            &format!("examples/{name}/main.rs"),
            "--crate-name",
            name,
            "-Copt-level=2",
            "--out-dir",
        ])
        .arg(folder);
    assert!(rustc.status().unwrap().success(), "{name} does not build");
    folder.join(name)
}
