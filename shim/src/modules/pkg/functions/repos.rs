//! Package repositories.

use std::collections::BTreeMap;

use brine_data::{Dict, Value, dict};
use brine_macros::function;
use brine_wire::{Result, fail};

use crate::host::values::without_credentials;
use crate::modules::pkgrepo::apt::{self, Entry};
use crate::modules::pkgrepo::{self, Definition, Format, ini};
use crate::registry::module;
use crate::{Host, Probe};

module!(Function "pkg" contends Packages, needs_grains: list_repos, get_repo, mod_repo, del_repo);

/// Describe every repository: for apt by address, and otherwise by id.
#[function(reads_only, loose, lacks(basedir, root), ignores(strict_config))]
fn list_repos(probe: &Probe) -> Result<Value> {
    if let Format::Ini { folder, .. } = Format::of(probe)? {
        let described: Dict = ini::all(folder)?.iter().map(|section| (&section.name, section.describe())).collect();
        return Ok(described.into());
    }

    let mut by_address = BTreeMap::<String, Vec<Dict>>::new();
    for source in apt::all()? {
        // One deb822 stanza may stand for several of the one-line entries that Salt lists.
        let Entry { types, uris, suites, .. } = &source.entry;
        for (uri, suite) in uris.iter().flat_map(|uri| suites.iter().map(move |suite| (uri, suite))) {
            let single = |kind: &String| Entry {
                types: vec![kind.clone()],
                uris: vec![uri.clone()],
                suites: vec![suite.clone()],
                ..Entry::default()
            };
            by_address.entry(uri.clone()).or_default().extend(types.iter().map(|kind| source.describe(&single(kind))));
        }
    }
    Ok(by_address.into())
}

/// Describe one repository, or give an empty mapping.
#[function(reads_only, loose, lacks(basedir, root, ppa_auth), ignores(strict_config))]
fn get_repo(probe: &Probe, repo: String) -> Result<Dict> {
    let described = match Format::of(probe)? {
        Format::Ini { folder, .. } => ini::find(folder, &repo)?.map(|section| section.describe()),
        Format::Apt => {
            let wanted = apt::parse_name(probe, &repo)?;
            apt::find(&wanted)?.first().map(|source| source.describe(&wanted))
        }
    };
    Ok(described.unwrap_or_default())
}

/// Add or change a repository, with the arguments of `pkgrepo.managed`.
#[function(lacks(ppa_auth, consolidate, basedir, root, keydir))]
fn mod_repo(
    host: &Host,
    repo: String,
    saltenv: Option<String>,
    #[keyword]
    #[flatten]
    definition: Definition,
) -> Result<Dict> {
    let host = &host.in_saltenv(saltenv.as_deref());
    definition.compare(host, &repo)?.apply(host, drop)?;
    Ok(dict! { &repo => get_repo(host, repo.clone())? })
}

/// Remove a repository.
#[function(loose, lacks(ppa_auth, basedir, root))]
fn del_repo(host: &Host, repo: String) -> Result<String> {
    let edits = pkgrepo::removal(host, &repo)?;
    if edits.is_empty() {
        fail!("there is no repository '{}'", without_credentials(&repo));
    }
    edits.apply(host)?;
    pkgrepo::forget_removed(host)?;
    let account = edits.files.iter().map(|(file, rest)| match rest {
        Some(_) => format!("Repo '{repo}' has been removed from {}.\n", file.display()),
        None => format!("File {} containing repo '{repo}' has been removed.", file.display()),
    });
    Ok(account.collect())
}
