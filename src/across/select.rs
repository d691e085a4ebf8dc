//! Picks the hosts that a target names.

use std::net::ToSocketAddrs;
use std::sync::Arc;

use brine_data::{dict, glob, suggest};
use brine_wire::{CallError, Result, fail};

use super::outage;
use crate::fleet::{Fleet, Listed, MineKey, Remote, Selection, Target};
use crate::matching::{self, Matcher, Syntax};
use crate::parallel;
use crate::roster::{self, Listing};
use crate::scope::Scope;

/// Only the operator's own target sees pillar that asks other hosts; for the others that could come round to the asker.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Asker {
    Operator,
    /// A step of an orchestration, which sees what earlier steps changed.
    Runner,
    /// Every host's templates may ask the same, so the answers are kept.
    Host,
}

fn listed(fleet: &Arc<Fleet>) -> Result<&Listed> {
    fleet.listed(|| {
        let scope = Scope::of_controller(fleet).without_other_hosts();
        roster::load(scope.config(), &scope, &scope.saltenv)
    })
}

pub fn all_hosts(fleet: &Arc<Fleet>) -> Result<Vec<Arc<Remote>>> {
    Ok(listed(fleet)?.hosts.values().cloned().collect())
}

/// Asks a host only where its id and its roster grains do not decide.
pub fn select(fleet: &Arc<Fleet>, target: &Target, asker: Asker) -> Result<Selection> {
    let matcher = matcher(fleet, target)?;
    let mut candidates = all_hosts(fleet)?;
    candidates.retain(|remote| matcher.by_id(&remote.id) != Some(false));
    if candidates.iter().all(|remote| matcher.by_id(&remote.id).is_some()) {
        return Ok(Selection::of(candidates));
    }

    fleet.keep_connections();
    let question = target.to_string();
    let answers = parallel::map(&candidates, fleet.max_procs, |remote| match asker {
        Asker::Operator => Scope::of_host(fleet, remote, |host| matcher.matches(host)),
        Asker::Runner => matches_alone(fleet, remote, &matcher),
        Asker::Host => fleet.mine.matches.get(MineKey::new(&remote.id, &question), || {
            let matches = matches_alone(fleet, remote, &matcher);
            match &matches {
                Ok(matches) => outage::keep_match(fleet, remote, target, *matches),
                // The mine warns where that host's last value stands in.
                Err(_) if outage::last_match(fleet, remote, target).is_some() => {}
                Err(error) => tracing::warn!("{}: left out of the target {question}: {error}", remote.id),
            }
            matches
        }),
    });

    let mut selection = Selection { open_question: Some(target.clone()), ..Selection::default() };
    for (remote, answer) in candidates.into_iter().zip(answers) {
        match answer {
            Ok(true) => selection.hosts.push(remote),
            Ok(false) => {}
            Err(error) => selection.undecided.push((remote, error.within("cannot tell whether the target matches"))),
        }
    }
    Ok(selection)
}

/// Asks one host about a target of the operator's.
pub fn matches_for_operator(fleet: &Arc<Fleet>, remote: &Arc<Remote>, target: &Target) -> Result<bool> {
    let matcher = matcher(fleet, target)?;
    fleet.keep_connections();
    Scope::of_host(fleet, remote, |host| matcher.matches(host))
}

/// Whether a host matches, with pillar that asks no other host.
fn matches_alone(fleet: &Arc<Fleet>, remote: &Arc<Remote>, matcher: &Matcher) -> Result<bool> {
    Scope::of_host(fleet, remote, |host| matcher.matches(&host.without_other_hosts()))
}

/// A group is looked for in `ssh_list_nodegroups`, then in the roster, then in `nodegroups`.
fn matcher(fleet: &Arc<Fleet>, target: &Target) -> Result<Matcher> {
    let settings = &fleet.project.config.targets;
    let mut groups = settings.nodegroups.clone();
    for (name, ids) in listed(fleet)?.groups.iter().chain(settings.ssh_list_nodegroups.get()?) {
        groups.insert(name, matching::names(ids));
    }
    Syntax::new(&groups).with_delimiter(&settings.delimiter).parse(&target.kind, &target.expression)
}

/// The ids of a list that the roster lacks, as hosts that fail: a step must not pass over one that it names.
pub fn missing_from_list(fleet: &Arc<Fleet>, target: &Target) -> Result<Vec<(Arc<Remote>, CallError)>> {
    let listed = listed(fleet)?;
    let error = CallError::failed(format_args!("it is not in {}", listed.source));
    let failing = |id| (Remote::new(id, Err(error.clone())), error.clone());
    Ok(unknown_ids(listed, target).into_iter().map(failing).collect())
}

/// None, unless the target is a list.
fn unknown_ids(listed: &Listed, target: &Target) -> Vec<String> {
    if target.kind != "list" {
        return Vec::new();
    }
    let mut ids = matching::names(&target.expression);
    ids.retain(|id| !listed.hosts.contains_key(id));
    ids
}

/// For the operator's own target, which may name hosts outside the roster, and must match something.
pub fn select_for_operator(fleet: &Arc<Fleet>, target: &Target) -> Result<Selection> {
    let config = &fleet.project.config;
    let written = target.expression.to_string();
    if let Some(hosts) = chosen_by_roster(fleet, target)? {
        if hosts.is_empty() {
            fail!("the roster {} has no host for '{written}'", roster::kind(config));
        }
        return Ok(Selection::of(hosts));
    }
    let listed = listed(fleet)?;
    let mut selection = select(fleet, target, Asker::Operator)?;

    if roster::is_scan(config) {
        if config.review.offline {
            fail!("the scan roster does not work with --offline");
        }
        let found = roster::scan(&config.targets, &target.expression, &|| fleet.is_interrupted())?;
        selection.hosts = found.iter().map(|(id, listing)| fleet.add_unlisted(id, listing)).collect();
    } else if selection.hosts.is_empty() && target.kind == "glob" && !glob::is_pattern(&written) {
        selection.hosts.extend(by_address(fleet, listed, &written)?);
    } else {
        for id in unknown_ids(listed, target) {
            tracing::warn!("'{id}' is not in {}{}", listed.source, suggest::hint(&id, listed.hosts.keys()));
        }
    }
    if selection.len() == 0 {
        fail!("no host in {} matches '{written}'; -H lists the hosts", listed.source);
    }
    Ok(selection)
}

/// As in salt-ssh, a roster in Python is given a target that goes by ids, and may read it in a way of its own.
fn chosen_by_roster(fleet: &Arc<Fleet>, target: &Target) -> Result<Option<Vec<Arc<Remote>>>> {
    let scope = Scope::of_controller(fleet).without_other_hosts();
    let goes_by_ids = ["glob", "pcre", "list"].contains(&target.kind.as_str());
    // For this one target the whole roster is the answer, and need not be asked for twice.
    let is_whole = target.kind == "glob" && target.expression == *"*";
    if !goes_by_ids || is_whole || !roster::is_python(scope.config(), &scope) {
        return Ok(None);
    }
    let expression =
        if target.kind == "list" { matching::names(&target.expression).into() } else { target.expression.clone() };
    let found = roster::python_targets(&scope, roster::kind(scope.config()), &expression, &target.kind)?;
    Ok(Some(found.iter().map(|(id, listing)| fleet.add_unlisted(id, listing)).collect()))
}

/// `[user@]host`: the roster's entry with that id or address, or else any host that has an address.
fn by_address(fleet: &Fleet, listed: &Listed, written: &str) -> Result<Option<Arc<Remote>>> {
    let (user, host) = match written.rsplit_once('@') {
        Some((user, host)) => (Some(user), host),
        None => (None, written),
    };
    let has_address = |remote: &&Arc<Remote>| remote.entry().is_ok_and(|entry| entry.endpoint.host == host);
    let known = listed.hosts.get(host).or_else(|| listed.hosts.values().find(has_address));
    if user.is_none() {
        // A bare word that is no host's name is more likely a misspelt id.
        if known.is_some() || (host, 0).to_socket_addrs().is_err() {
            return Ok(known.cloned());
        }
    }

    let id = known.map_or(host, |remote| &remote.id);
    let unlisted = || Listing::new(dict! { "host" => host }, "the target");
    let mut listing = listed.listings.get(id).cloned().unwrap_or_else(unlisted);
    if let Some(user) = user {
        listing.settings.insert("user", user);
    }
    let config = &fleet.project.config;
    if known.is_none() && config.targets.ssh_update_roster && !config.targets.list_hosts {
        roster::append(config, id, &listing)?;
    }
    Ok(Some(fleet.add_unlisted(id, &listing)))
}
