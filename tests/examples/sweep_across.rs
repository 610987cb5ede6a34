//! `sweep` as several real processes.

use std::process::{Child, Command};
use std::time::Duration;
use std::{fs, thread};

use fastrand::Rng;
use tempfile::TempDir;

use super::sweep::{DEEP, PUBLISHED, sizes};
use crate::support::program::{command, output, refusal};
use crate::support::together::{SECRET, addresses};

fn hosts(count: usize) -> String {
    Vec::from_iter(addresses(count).iter().map(ToString::to_string)).join(",")
}

/// The command of each process of a new cluster.
fn commands(count: usize, arguments: &str) -> Vec<Command> {
    let hosts = hosts(count);
    let each = |index| command(&format!("sweep {arguments} --csv --hosts {hosts} --index {index}"));
    let mut commands = Vec::from_iter((0..count).map(each));
    commands.iter_mut().for_each(|command| _ = command.env("STATEWAVE_SECRET", SECRET));
    commands
}

#[test]
fn one_command_reproduces_published_layers_on_several_processes() {
    let folder = TempDir::new().unwrap();
    let on_disk = format!("--frontier-only --disk {}", folder.path().display());
    for (at, count, mode) in [(1, 1, ""), (1, 3, &on_disk), (1, 3, &on_disk), (3, 2, "")] {
        let (space, expected) = PUBLISHED[at];
        let line = format!("sweep {space} --csv --processes {count} {mode}");
        assert_eq!(sizes(&output(&line, "")), expected);
    }
}

#[test]
fn the_secret_is_the_same_from_the_environment_and_from_a_file_as_editors_save_it() {
    let folder = TempDir::new().unwrap();
    let file = folder.path().join("secret");
    fs::write(&file, format!("\u{feff}{SECRET} \r\n")).unwrap();
    let mut commands = commands(2, "pancake-4");
    commands[1].env_remove("STATEWAVE_SECRET").arg("--secret-file").arg(file);
    for child in Vec::from_iter(commands.iter_mut().map(|it| it.spawn().unwrap())) {
        let output = child.wait_with_output().unwrap();
        assert_eq!(sizes(str::from_utf8(&output.stdout).unwrap()), "1 3 6 11 3");
    }
}

#[test]
fn wrong_options_are_refused() {
    let hosts = format!("sweep toy --hosts {}", hosts(2));
    refusal(&hosts, "", "--index");
    refusal(&format!("{hosts} --index 0"), "", "STATEWAVE_SECRET");
    refusal(&format!("{hosts} --index 0 --secret-file -"), "short", "too short");
    refusal(&format!("{hosts} --index 2 --secret-file -"), SECRET, "the index is 2");
    refusal("sweep toy --processes 2 --store ranked", "", "--store packed or --disk");
    refusal("sweep toy --processes 0", "", "--processes");
    refusal("sweep nowhere --processes 2", "", "is not a space");
}

/// Kills one process or all, again and again until they end. Returns how many survivors named one.
fn named_until_the_end(mode: &str, random: &mut Rng) -> usize {
    let ((space, expected), mut named) = (DEEP, 0);
    let folders = [(); 3].map(|()| TempDir::new().unwrap());
    for round in 0.. {
        let commands = commands(3, &format!("{space} {mode} --connect-timeout 0.3"));
        let start = |(mut command, folder): (Command, &TempDir)| {
            command.arg("--disk").arg(folder.path()).spawn()
        };
        let mut children: Vec<Child> =
            commands.into_iter().zip(&folders).map(start).map(Result::unwrap).collect();
        // They live longer each time, so that they end on a slow machine too.
        let life = Duration::from_micros(10_000 + random.usize(..10_000) as u64);
        thread::sleep(life.mul_f64(1.4_f64.powi(round)));
        let victim = random.usize(..4);
        let is_killed = |index| victim == index || victim == 3;
        (0..3).filter(|&it| is_killed(it)).for_each(|it| children[it].kill().unwrap());
        let outputs = children.into_iter().map(|child| child.wait_with_output().unwrap());
        let mut have_ended = true;
        for (index, output) in outputs.enumerate() {
            let [out, err] =
                [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap());
            have_ended &= output.status.success();
            if output.status.success() {
                assert_eq!((sizes(&out).as_str(), err.as_str()), (expected, ""));
            } else if !is_killed(index) {
                assert_eq!(output.status.code(), Some(1), "{err}");
                assert!(err.starts_with("error: process ") && err.lines().count() == 1, "{err}");
                // One that dies while they join may have come to only some of them.
                if err.contains("complete through") {
                    assert!(err.starts_with(&format!("error: process {victim} ")), "{err}");
                    named += 1;
                }
            }
        }
        if have_ended {
            break;
        }
    }
    named
}

#[test]
fn processes_that_are_killed_again_and_again_give_the_published_layers() {
    let mut random = Rng::with_seed(7);
    for mode in ["", "--frontier-only"] {
        let has_named = (0..5).any(|_| named_until_the_end(mode, &mut random) > 0);
        assert!(has_named, "no process was killed during a search");
    }
}

#[test]
fn processes_that_sweep_different_spaces_refuse_each_other() {
    let hosts = hosts(2);
    let children = [(0, "htm"), (1, "qtm")].map(|(index, turns)| {
        let line = format!("sweep 222-fixed-{turns} --max-depth 2 --hosts {hosts} --index {index}");
        command(&line).env("STATEWAVE_SECRET", SECRET).spawn().unwrap()
    });
    for output in children.map(|child| child.wait_with_output().unwrap()) {
        let said = String::from_utf8(output.stderr).unwrap();
        assert_eq!((output.status.code(), &output.stdout[..]), (Some(1), &b""[..]), "{said}");
        assert!(said.contains("222-fixed-htm") && said.contains("222-fixed-qtm"), "{said}");
    }
}
