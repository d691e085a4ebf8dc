//! One entry of apt's sources, as a line of a `.list` file or a stanza of a `.sources` file.

use brine_data::{Dict, dict};

/// A line has one type, address and suite. A stanza may have several of each, and means every combination.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Entry {
    pub disabled: bool,
    pub types: Vec<String>,
    pub uris: Vec<String>,
    pub suites: Vec<String>,
    /// The components, such as `main`.
    pub comps: Vec<String>,
    /// Named as in a line, such as `arch` and `signed-by`.
    pub options: Vec<(String, String)>,
    /// What follows `#` on a line, or the whole comment lines of a stanza.
    pub comment: String,
}

/// An entry, taken apart around one type, address and suite.
pub struct Split {
    pub part: Entry,
    /// Entries for all else that a stanza defines.
    pub others: Vec<Entry>,
}

impl Split {
    /// Keeps only the `wanted` items in one list of the part. Its other items become an entry of their own.
    fn narrow(&mut self, wanted: &[String], list: fn(&mut Entry) -> &mut Vec<String>) {
        let is_wanted = |item: &String| wanted.iter().any(|wanted| same(item, wanted));
        let mut other = self.part.clone();
        list(&mut self.part).retain(is_wanted);
        list(&mut other).retain(|item| !is_wanted(item));
        if !list(&mut other).is_empty() {
            self.others.push(other);
            // The comment stays with the other entry, and must not stand twice.
            self.part.comment.clear();
        }
    }
}

/// The options whose field in a stanza has another name, and holds words instead of a list with commas.
const LISTS: [(&str, &str); 3] = [("arch", "Architectures"), ("lang", "Languages"), ("target", "Targets")];

fn words(text: &str) -> Vec<String> {
    text.split_whitespace().map(String::from).collect()
}

/// The label of a disc, in `cdrom:[LABEL]/`, may hold spaces.
fn split_uri(text: &str) -> Option<(&str, &str)> {
    let label_end = if text.starts_with("cdrom:[") { text.find(']')? } else { 0 };
    Some(text.split_at(label_end + text[label_end..].find(char::is_whitespace)?))
}

impl Entry {
    /// `[#] TYPE [OPTIONS] URI SUITE [COMPONENT...] [#COMMENT]`.
    pub fn from_line(line: &str) -> Option<Self> {
        let line = line.trim_start_matches('\u{feff}').trim();
        let active = line.trim_start_matches(['#', ' ', '\t']);
        let (definition, comment) = active.split_once('#').unwrap_or((active, ""));
        let (kind, rest) =
            definition.split_once(char::is_whitespace).filter(|(kind, _)| matches!(*kind, "deb" | "deb-src"))?;
        let (options, rest) = match rest.trim_start().strip_prefix('[') {
            Some(bracketed) => bracketed.split_once(']')?,
            None => ("", rest),
        };
        let options = options.split_whitespace().filter_map(|option| option.split_once('='));
        let (uri, rest) = split_uri(rest.trim_start())?;
        let [suite, comps @ ..] = &words(rest)[..] else { return None };
        if !uri.contains(':') {
            return None;
        }
        Some(Self {
            disabled: line.starts_with('#'),
            types: vec![kind.into()],
            uris: vec![uri.into()],
            suites: vec![suite.clone()],
            comps: comps.to_vec(),
            options: options.map(|(key, value)| (key.into(), value.into())).collect(),
            comment: comment.into(),
        })
    }

    pub fn from_stanza(stanza: &str) -> Option<Self> {
        let mut entry = Self::default();
        let mut fields = Vec::<(&str, String)>::new();
        for line in stanza.trim_start_matches('\u{feff}').lines() {
            if line.starts_with('#') {
                entry.comment += &format!("{line}\n");
            } else if line.starts_with([' ', '\t'])
                && let Some((_, value)) = fields.last_mut()
            {
                *value += &format!("\n{line}");
            } else if let Some((key, value)) = line.split_once(':') {
                fields.push((key, value.trim().into()));
            }
        }

        for (key, value) in fields {
            match key.to_lowercase().as_str() {
                "types" => entry.types = words(&value),
                "uris" => entry.uris = words(&value),
                "suites" => entry.suites = words(&value),
                "components" => entry.comps = words(&value),
                "enabled" => entry.disabled = matches!(value.to_lowercase().as_str(), "no" | "false" | "off" | "0"),
                key => entry.options.push(option_of_field(key, value)),
            }
        }
        let is_whole = !entry.types.is_empty() && !entry.uris.is_empty() && !entry.suites.is_empty();
        is_whole.then_some(entry)
    }

    pub fn line(&self) -> String {
        let mut parts = Vec::new();
        if self.disabled {
            parts.push("#".to_owned());
        }
        parts.extend(self.types.first().cloned());
        if !self.options.is_empty() {
            let options: Vec<_> = self.options.iter().map(|(key, value)| format!("{key}={value}")).collect();
            parts.push(format!("[{}]", options.join(" ")));
        }
        parts.extend(self.uris.first().into_iter().chain(self.suites.first()).chain(&self.comps).cloned());
        if !self.comment.is_empty() && !self.comment.contains('\n') {
            // Salt's spacing, for the same bytes.
            let mark = if self.comps.is_empty() { " #" } else { "#" };
            parts.push(format!("{mark}{}", self.comment));
        }
        parts.join(" ")
    }

    pub fn stanza(&self) -> String {
        let lists =
            [("Types", &self.types), ("URIs", &self.uris), ("Suites", &self.suites), ("Components", &self.comps)];
        let mut fields = Vec::from(lists.map(|(field, items)| (field.to_owned(), items.join(" "))));
        let (architectures, others): (Vec<_>, Vec<_>) = self.options.iter().partition(|(key, _)| key == "arch");
        for (key, value) in others.into_iter().chain(architectures) {
            fields.push(field_of_option(key, value));
        }
        if self.disabled {
            fields.push(("Enabled".into(), "no".into()));
        }

        // The comment of a stanza is whole lines already, and that of a line is bare text.
        let is_bare = !self.comment.is_empty() && !self.comment.ends_with('\n');
        let mut stanza = if is_bare { format!("#{}\n", self.comment) } else { self.comment.clone() };
        for (key, value) in fields.iter().filter(|(_, value)| !value.is_empty()) {
            stanza += &format!("{key}: {value}\n");
        }
        stanza
    }

    pub fn option(&self, name: &str) -> Option<&str> {
        self.options.iter().find(|(key, _)| key == name).map(|(_, value)| value.as_str())
    }

    pub fn set_option(&mut self, name: &str, value: String) {
        match self.options.iter_mut().find(|(key, _)| key == name) {
            Some((_, old)) => *old = value,
            None => self.options.push((name.into(), value)),
        }
    }

    pub fn architectures(&self) -> Vec<&str> {
        self.option("arch").into_iter().flat_map(|list| list.split(',')).collect()
    }

    /// Whether this entry has the type, the address and the suite of `single`.
    pub fn covers(&self, single: &Self) -> bool {
        let has = |items: &[String], wanted: &[String]| {
            wanted.iter().all(|wanted| items.iter().any(|item| same(item, wanted)))
        };
        has(&self.types, &single.types) && has(&self.uris, &single.uris) && has(&self.suites, &single.suites)
    }

    /// Sets apart what is about `single`.
    pub fn split(&self, single: &Self) -> Split {
        let mut split = Split { part: self.clone(), others: Vec::new() };
        split.narrow(&single.suites, |entry| &mut entry.suites);
        split.narrow(&single.uris, |entry| &mut entry.uris);
        split.narrow(&single.types, |entry| &mut entry.types);
        split
    }

    /// Salt's description, without the file.
    pub fn to_dict(&self) -> Dict {
        dict! {
            "comps" => self.comps.clone(),
            "disabled" => self.disabled,
            "dist" => self.suites.first(),
            "suites" => self.suites.clone(),
            "type" => self.types.first(),
            "types" => self.types.clone(),
            "uri" => self.uris.first(),
            "uris" => self.uris.clone(),
            "line" => self.line(),
            "architectures" => self.architectures(),
            "signedby" => self.option("signed-by").unwrap_or_default(),
        }
    }
}

/// A field of a stanza, as a line would have it.
fn option_of_field(key: &str, value: String) -> (String, String) {
    match LISTS.iter().find(|(_, field)| field.eq_ignore_ascii_case(key)) {
        Some((option, _)) => (option.to_string(), words(&value).join(",")),
        // One word on a line of its own is only wrapped, unlike a key that is given in full.
        None if words(&value).len() == 1 => (key.into(), value.trim().into()),
        None => (key.into(), value),
    }
}

/// An option of a line, as a stanza would have it.
fn field_of_option(key: &str, value: &str) -> (String, String) {
    match LISTS.iter().find(|(option, _)| *option == key) {
        Some((_, field)) => (field.to_string(), value.replace(',', " ")),
        None => (key.split('-').map(capitalized).collect::<Vec<_>>().join("-"), value.into()),
    }
}

/// A final slash makes no difference, nor does the old name of Launchpad's server.
fn same(a: &str, b: &str) -> bool {
    let plain = |text: &str| {
        let text = text.trim_end_matches('/').replace("://ppa.launchpad.net/", "://ppa.launchpadcontent.net/");
        text.replace("http://ppa.launchpadcontent.net/", "https://ppa.launchpadcontent.net/")
    };
    plain(a) == plain(b)
}

fn capitalized(word: &str) -> String {
    let mut letters = word.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}
