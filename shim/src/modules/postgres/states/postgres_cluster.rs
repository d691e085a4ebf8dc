//! The clusters of Debian's PostgreSQL packages.

use brine_data::dict;
use brine_macros::state;
use brine_wire::{Result, fail};

use crate::host::process::Command;
use crate::plan::shapes::remark;
use crate::registry::module;
use crate::{Plan, Probe, Report};

module!(State "postgres_cluster": present, absent);

struct Cluster {
    port: String,
    folder: String,
}

fn find(probe: &Probe, version: &str, name: &str) -> Result<Option<Cluster>> {
    let listed = probe.inspect(&Command::new("pg_lsclusters").arg("--no-header"))?.checked()?.text();
    Ok(listed.lines().find_map(|line| match line.split_whitespace().collect::<Vec<_>>()[..] {
        [of_version, named, port, _, _, folder, ..] if (of_version, named) == (version, name) => {
            Some(Cluster { port: port.into(), folder: folder.into() })
        }
        _ => None,
    }))
}

/// Make a cluster exist. It is not started.
#[state]
fn present(
    probe: &Probe,
    version: String,
    name: String,
    port: Option<String>,
    encoding: Option<String>,
    locale: Option<String>,
    datadir: Option<String>,
    #[default(false)] allow_group_access: bool,
    #[default(false)] data_checksums: bool,
    wal_segsize: Option<String>,
) -> Result<Plan> {
    let cluster = format!("{version}/{name}");
    if let Some(found) = find(probe, &version, &name)? {
        if port.is_some_and(|port| port != found.port) || datadir.is_some_and(|folder| folder != found.folder) {
            let Cluster { port, folder } = found;
            fail!("Cluster {cluster} has the port {port} and the folder {folder}, which this state cannot change");
        }
        return Ok(Plan::settled(format!("Cluster {cluster} is already present")));
    }

    let mut create = Command::new("pg_createcluster");
    for (flag, value) in [("port", port), ("encoding", encoding), ("locale", locale), ("datadir", datadir)] {
        if let Some(value) = value.filter(|value| !value.is_empty()) {
            create = create.arg(format!("--{flag}={value}"));
        }
    }
    // What follows `--` goes to initdb.
    let create = create
        .args([&version, &name, "--"])
        .args(allow_group_access.then_some("--allow-group-access"))
        .args(data_checksums.then_some("--data-checksums"))
        .args(wal_segsize.map(|size| format!("--wal-segsize={size}")));
    Ok(Plan::pending(remark(format!("Cluster {cluster} is set to be created")), move |host, report| {
        host.run(&create)?.checked()?;
        *report = Report::new(format!("The cluster {cluster} has been created"), dict! { &cluster => "Present" });
        Ok(())
    }))
}

/// Stop a cluster, and delete it with its data.
#[state]
fn absent(probe: &Probe, version: String, name: String) -> Result<Plan> {
    let cluster = format!("{version}/{name}");
    if find(probe, &version, &name)?.is_none() {
        return Ok(Plan::settled(format!("Cluster {cluster} is not present, so it cannot be removed")));
    }
    Ok(Plan::pending(remark(format!("Cluster {cluster} is set to be removed")), move |host, report| {
        host.run(&Command::new("pg_dropcluster").args(["--stop", &version, &name]))?.checked()?;
        *report = Report::new(format!("Cluster {cluster} has been removed"), dict! { name => "Absent" });
        Ok(())
    }))
}
