//! This process's place in a cluster, from the command line or as one of several on this machine.

use std::error::Error;
use std::net::{Ipv4Addr, TcpListener};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::{env, io};

use statewave::Cluster;

use crate::cli;
use crate::options::{Options, Store};

const SECRET: &str = "STATEWAVE_SECRET";

/// The processes that this one has started. Each ends by itself once this one's search has.
pub struct Others(Vec<Child>);

impl Drop for Others {
    fn drop(&mut self) {
        for child in &mut self.0 {
            // After an error of this process's own, they may still be waiting for it to join.
            _ = child.kill();
            _ = child.wait();
        }
    }
}

/// Sets `options.cluster`, if they ask for one.
pub fn join(options: &mut Options) -> Result<Others, Box<dyn Error>> {
    let mut others = Others(Vec::new());
    if options.hosts.is_empty() && options.processes.is_none() {
        return Ok(others);
    }
    if options.store != Store::Packed {
        return Err("a search across processes needs --store packed or --disk".into());
    }
    let secret = match options.processes {
        Some(count) if options.hosts.is_empty() => start(count, options, &mut others)?,
        _ => secret(options.secret_file.as_ref())?,
    };
    let index = options.index.unwrap_or(0);
    if let (Some(folder), Some(_)) = (&mut options.disk, options.processes) {
        folder.push(format!("process-{index}"));
    }
    let hosts = options.hosts.iter().map(|host| host.trim());
    let cluster = Cluster::new(hosts, index, secret).label(&options.space);
    let cluster = options.listen.iter().fold(cluster, Cluster::listen_on);
    options.cluster = Some(cluster.connect_timeout(options.connect_timeout));
    Ok(others)
}

/// Without the spaces and the line end that a file or a shell may add.
fn secret(file: Option<&PathBuf>) -> Result<String, String> {
    let missing = |_| format!("put the cluster's secret in {SECRET}, or name a --secret-file");
    let text = match file {
        Some(file) => cli::read_text(Some(file)).map_err(|error| format!("the secret: {error}"))?,
        None => env::var(SECRET).map_err(missing)?,
    };
    Ok(text.trim().to_owned())
}

/// Starts all but the first of `count` processes on free ports, and returns their new secret.
fn start(count: u8, options: &mut Options, others: &mut Others) -> Result<String, Box<dyn Error>> {
    let ports = (0..count).map(|_| TcpListener::bind((Ipv4Addr::LOCALHOST, 0)));
    let address = |port: &TcpListener| Ok(port.local_addr()?.to_string());
    options.hosts =
        ports.collect::<io::Result<Vec<_>>>()?.iter().map(address).collect::<io::Result<_>>()?;
    let secret = (0..4)
        .map(|_| getrandom::u64().map(|it| format!("{it:016x}")))
        .collect::<Result<String, _>>()?;
    for index in 1..count {
        let mut command = Command::new(env::current_exe()?);
        command.args(["--hosts", &options.hosts.join(","), "--index", &index.to_string()]);
        command.args(env::args_os().skip(1)).env(SECRET, &secret);
        // Every process has the same answer, and the error of any search reaches this one.
        others.0.push(command.stdout(Stdio::null()).stderr(Stdio::null()).spawn()?);
    }
    Ok(secret)
}
