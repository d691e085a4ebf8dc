//! Picks the hosts that a target names.

use std::net::ToSocketAddrs;
use std::sync::Arc;

use brine_data::{Dict, Value, dict, glob, suggest};
use brine_wire::{CallError, Result};
use indexmap::IndexMap;

use super::{Fleet, Remote, parallel};
use crate::matching::{self, Matcher, Syntax};
use crate::roster::{self, Entry, Listing};
use crate::scope::Scope;

pub struct Target {
    /// Salt's `tgt_type`.
    pub kind: String,
    pub expression: Value,
}

/// Only the operator's own target sees pillar that asks other hosts; for the others that could come round to the asker.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Asker {
    Operator,
    /// A step of an orchestration, which sees what earlier steps changed.
    Runner,
    /// Every host's templates may ask the same, so the answers are kept.
    Host,
}

#[derive(Default)]
pub struct Selection {
    pub hosts: Vec<Arc<Remote>>,
    /// Hosts that could not be asked whether they match.
    pub undecided: Vec<(Arc<Remote>, CallError)>,
}

impl Selection {
    pub fn len(&self) -> usize {
        self.hosts.len() + self.undecided.len()
    }

    /// Keeps `count` hosts, picked at random.
    pub fn keep_some(&mut self, count: usize) {
        fastrand::shuffle(&mut self.hosts);
        self.hosts.truncate(count);
    }
}

pub(super) struct Listed {
    pub hosts: IndexMap<String, Arc<Remote>>,
    listings: IndexMap<String, Listing>,
    groups: Dict,
    source: String,
}

impl Fleet {
    fn listed(self: &Arc<Self>) -> Result<&Listed> {
        let load = || {
            let roster = roster::load(&Scope::new(self, None).cut_off())?;
            let hosts = roster.hosts.iter().map(|(id, listing)| (id.clone(), self.new_remote(id, listing))).collect();
            Ok(Listed { hosts, listings: roster.hosts, groups: roster.groups, source: roster.source })
        };
        self.roster.get_or_init(load).as_ref().map_err(CallError::clone)
    }

    fn new_remote(&self, id: &str, listing: &Listing) -> Arc<Remote> {
        Remote::new(id.into(), Entry::new(id, listing, &self.project.config))
    }

    pub fn all_hosts(self: &Arc<Self>) -> Result<Vec<Arc<Remote>>> {
        Ok(self.listed()?.hosts.values().cloned().collect())
    }

    /// Asks a host only where its id and its roster grains do not decide.
    pub fn select(self: &Arc<Self>, target: &Target, by: Asker) -> Result<Selection> {
        let matcher = self.matcher(target)?;
        let mut candidates = self.all_hosts()?;
        candidates.retain(|remote| matcher.by_id(&remote.id) != Some(false));
        if candidates.iter().all(|remote| matcher.by_id(&remote.id).is_some()) {
            return Ok(Selection { hosts: candidates, undecided: Vec::new() });
        }
        self.keep_connections();
        let question = format!("{} {:?}", target.kind, target.expression);
        let answers = parallel::map(&candidates, self.max_procs, |remote| {
            let decide = || {
                self.visit(remote, |scope| {
                    matcher.matches(&if by == Asker::Operator { scope.clone() } else { scope.cut_off() })
                })
            };
            if by == Asker::Host { self.mine.matches(remote, &question, decide) } else { decide() }
        });
        let mut selection = Selection::default();
        for (remote, answer) in candidates.into_iter().zip(answers) {
            match answer {
                Ok(true) => selection.hosts.push(remote),
                Ok(false) => {}
                Err(error) => {
                    selection.undecided.push((remote, error.within("cannot tell whether the target matches")))
                }
            }
        }
        Ok(selection)
    }

    /// The ids of a list that the roster lacks, as hosts that fail: a step must not pass over one that it names.
    pub fn missing_from_list(self: &Arc<Self>, target: &Target) -> Result<Vec<(Arc<Remote>, CallError)>> {
        let listed = self.listed()?;
        let ids = matching::names(&target.expression)
            .into_iter()
            .filter(|id| target.kind == "list" && !listed.hosts.contains_key(id));
        let error = CallError::failed(format_args!("it is not in {}", listed.source));
        Ok(ids.map(|id| (Remote::new(id, Err(error.clone())), error.clone())).collect())
    }

    /// For the operator's own target, which may name hosts outside the roster, and must match something.
    pub fn select_for_operator(self: &Arc<Self>, target: &Target) -> Result<Selection> {
        let (config, name) = (&self.project.config, target.expression.to_string());
        let listed = self.listed()?;
        let mut selection = self.select(target, Asker::Operator)?;
        if roster::is_scan(config) {
            selection.hosts =
                roster::scan(self, target)?.iter().map(|(id, found)| self.add_unlisted(id, found)).collect();
        } else if target.kind == "list" {
            for id in matching::names(&target.expression).iter().filter(|id| !listed.hosts.contains_key(*id)) {
                tracing::warn!("'{id}' is not in {}{}", listed.source, suggest::hint(id, listed.hosts.keys()));
            }
        } else if selection.hosts.is_empty() && target.kind == "glob" && !glob::is_pattern(&name) {
            selection.hosts.extend(self.by_address(listed, &name)?);
        }
        if selection.hosts.is_empty() && selection.undecided.is_empty() {
            let source = &listed.source;
            return Err(CallError::failed(format_args!("no host in {source} matches '{name}'; -H lists the hosts")));
        }
        Ok(selection)
    }

    /// `[user@]host`: the roster's entry with that id or address, or else any host that has an address.
    fn by_address(&self, listed: &Listed, name: &str) -> Result<Option<Arc<Remote>>> {
        let (user, host) = name.rsplit_once('@').map_or((None, name), |(user, host)| (Some(user), host));
        let has_address = |remote: &&Arc<Remote>| remote.entry().is_ok_and(|entry| entry.endpoint.host == host);
        let known = listed.hosts.get(host).or_else(|| listed.hosts.values().find(has_address));
        let (id, mut listing) = match known.and_then(|remote| listed.listings.get_key_value(&remote.id)) {
            Some(_) if user.is_none() => return Ok(known.cloned()),
            Some((id, listing)) => (id.as_str(), listing.clone()),
            None if user.is_none() && (host, 0).to_socket_addrs().is_err() => return Ok(None),
            None => (host, Listing::new(dict! { "host" => host }, "the target")),
        };
        user.and_then(|user| listing.settings.insert("user", user));
        if known.is_none() && self.project.config.flag("ssh_update_roster") {
            roster::append(&self.project.config, id, &listing)?;
        }
        Ok(Some(self.add_unlisted(id, &listing)))
    }

    fn add_unlisted(&self, id: &str, listing: &Listing) -> Arc<Remote> {
        self.unlisted.lock().entry(id.into()).or_insert_with(|| self.new_remote(id, listing)).clone()
    }

    /// A group is looked for in `ssh_list_nodegroups`, then in the roster, then in `nodegroups`.
    fn matcher(self: &Arc<Self>, target: &Target) -> Result<Matcher> {
        let config = &self.project.config;
        let mut groups = self.nodegroups.clone();
        let lists = self
            .listed()?
            .groups
            .clone()
            .into_iter()
            .chain(config.get::<Dict>("ssh_list_nodegroups")?.unwrap_or_default());
        groups.extend(lists.map(|(name, ids)| (name, matching::names(&ids).into())));
        let delimiter: String = config.get_or("delimiter", ":")?;
        Syntax::new(&groups).with_delimiter(&delimiter).parse(&target.kind, &target.expression)
    }
}
