//! A state's `options` for tar or unzip: the command that they make, and which members it unpacks, under which names.

use std::path::Path;

use brine_data::glob;
use brine_wire::Result;

use crate::Probe;
use crate::host::files;
use crate::host::process::Command;
use crate::modules::archive::members::stripped;
use crate::modules::archive::{Archive, Kind, Member};

/// tar's short options that take a value.
const TAKE_VALUE: [char; 13] = ['b', 'C', 'f', 'F', 'g', 'H', 'I', 'K', 'L', 'N', 'T', 'V', 'X'];

pub struct TarOptions {
    /// A first word with no dash is a bundle of options.
    letters: String,
    words: Vec<String>,
}

impl TarOptions {
    pub fn new(mut words: Vec<String>) -> Self {
        words.retain(|word| !["v", "-v", "--verbose"].contains(&word.as_str()));
        let has_letters = words.first().is_some_and(|word| !word.starts_with('-'));
        let letters = if has_letters { words.remove(0).replace(['x', 'f', 'v'], "") } else { String::new() };
        Self { letters, words }
    }

    pub fn extracting(&self) -> Command {
        Command::new("tar").arg(format!("xv{}", self.letters)).args(&self.words)
    }

    /// How many leading parts of each name are dropped.
    pub fn strip_count(&self) -> usize {
        let count = take_option(&mut self.words.clone(), "--strip-components", "--str");
        count.and_then(|count| count.parse().ok()).unwrap_or(0)
    }

    /// Asks tar, which alone knows what its patterns and expressions mean.
    pub fn members(&self, probe: &Probe, archive: &Archive, root: &Path) -> Result<Vec<Member>> {
        let mut words: Vec<_> = self.words.iter().filter_map(|word| without_extract(word)).collect();
        // These would act during a listing.
        take_option(&mut words, "--index-file", "--ind");
        take_option(&mut words, "--checkpoint-action", "--checkpoint-");
        let folder = take_option(&mut words, "--directory", "--dir").or(take_option(&mut words, "-C", "-C"));
        // Only GNU tar renames, and only it can list names as they will be.
        let renames = words.iter().any(|word| ["--tra", "--xf", "--one-t"].iter().any(|start| word.starts_with(start)));
        if renames {
            words.push("--show-transformed-names".into());
        } else {
            take_option(&mut words, "--strip-components", "--str");
        }

        let mut tar = Command::new("tar").arg(format!("tv{}", self.letters)).args(&words);
        if root.is_dir() {
            tar = tar.cwd(root);
        }
        let listed = archive.tar_members(probe, tar)?;
        let mut members = stripped(&listed, if renames { 0 } else { self.strip_count() });
        members.retain(|member| member.name != "/");

        // With `--directory`, the members land below the destination.
        let folder = files::normalize(&root.join(folder.unwrap_or_default()));
        if let Ok(below) = folder.strip_prefix(root)
            && below != Path::new("")
        {
            for member in &mut members {
                member.name = format!("{}/{}", below.display(), member.name);
            }
        }
        Ok(members)
    }
}

/// Takes out each use of an option, which may be cut as short as `shortest`, and returns the last value.
fn take_option(words: &mut Vec<String>, name: &str, shortest: &str) -> Option<String> {
    let is_option = |word: &str| {
        let given = word.split('=').next().unwrap_or(word);
        given.starts_with(shortest) && name.starts_with(given)
    };
    let mut value = None;
    while let Some(position) = words.iter().position(|word| is_option(word)) {
        value = match words.remove(position).split_once('=') {
            Some((_, attached)) => Some(attached.into()),
            None => (position < words.len()).then(|| words.remove(position)),
        };
    }
    value
}

/// tar refuses to list and extract at once.
fn without_extract(word: &str) -> Option<String> {
    match word.strip_prefix('-') {
        Some("-extract" | "-get") => None,
        Some(bundle) if !bundle.is_empty() && !bundle.starts_with('-') => {
            let (flags, valued) = bundle.split_at(bundle.find(TAKE_VALUE).unwrap_or(bundle.len()));
            let rest = format!("{}{valued}", flags.replace('x', ""));
            (!rest.is_empty()).then(|| format!("-{rest}"))
        }
        _ => Some(word.into()),
    }
}

#[derive(Default)]
pub struct UnzipOptions {
    flags: Vec<String>,
    /// Patterns. With none, every member is wanted.
    wanted: Vec<String>,
    excluded: Vec<String>,
}

impl UnzipOptions {
    pub fn new(words: Vec<String>, excluded: Vec<String>) -> Self {
        let mut options = Self { excluded, ..Self::default() };
        let mut is_excluding = false;
        let mut words = words.into_iter();
        while let Some(word) = words.next() {
            match word.as_str() {
                "-x" => is_excluding = true,
                // These take a value.
                "-P" | "-O" | "-I" => options.flags.extend([word].into_iter().chain(words.next())),
                flag if flag.starts_with('-') => options.flags.push(word),
                _ if is_excluding => options.excluded.push(word),
                _ => options.wanted.push(word),
            }
        }
        options
    }

    pub fn extracting(&self, archive: &Archive, root: &Path) -> Command {
        let unzip = Command::new("unzip").arg("-o").args(&self.flags).arg(&archive.path).args(&self.wanted);
        let unzip = if self.excluded.is_empty() { unzip } else { unzip.arg("-x").args(&self.excluded) };
        unzip.arg("-d").arg(root)
    }

    /// How often a flag is given. What follows a flag that takes a value is no flag.
    fn count(&self, letter: char) -> usize {
        let bundles = self.flags.iter().filter(|flag| flag.starts_with('-'));
        bundles.map(|flag| flag.split(['P', 'O', 'I']).next().unwrap_or(flag).matches(letter).count()).sum()
    }

    /// As unzip would unpack them: `-C` matches in any case, `-j` drops the folders, and `-LL` makes names lower case.
    pub fn members(&self, mut listed: Vec<Member>) -> Vec<Member> {
        let fold = |text: &str| if self.count('C') > 0 { text.to_lowercase() } else { text.into() };
        let is_in = |patterns: &[String], name: &str| patterns.iter().any(|one| glob::matches(&fold(one), &fold(name)));
        listed.retain(|member| {
            (self.wanted.is_empty() || is_in(&self.wanted, &member.name)) && !is_in(&self.excluded, &member.name)
        });
        if self.count('j') > 0 {
            listed.retain(|member| member.kind != Kind::Folder);
            for member in &mut listed {
                member.name = member.name.rsplit('/').next().unwrap_or_default().into();
            }
        }
        if self.count('L') > 1 {
            for member in &mut listed {
                member.name.make_ascii_lowercase();
            }
        }
        listed
    }
}
