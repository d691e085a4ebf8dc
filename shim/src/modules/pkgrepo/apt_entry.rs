//! One entry of apt's sources, as a line of a `.list` file or a stanza of a `.sources` file.

use brine_data::{Dict, dict};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Entry {
    pub disabled: bool,
    pub types: Vec<String>,
    pub uris: Vec<String>,
    pub suites: Vec<String>,
    pub comps: Vec<String>,
    /// Named as in a line, such as `arch` and `signed-by`.
    pub options: Vec<(String, String)>,
    /// What follows `#` on a line, or the whole comment lines of a stanza.
    pub comment: String,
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
        uri.contains(':').then(|| Self {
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
        let (mut entry, mut fields) = (Self::default(), Vec::<(&str, String)>::new());
        for line in stanza.trim_start_matches('\u{feff}').lines() {
            match (line.split_once(':'), fields.last_mut()) {
                _ if line.starts_with('#') => entry.comment += &format!("{line}\n"),
                (_, Some((_, value))) if line.starts_with([' ', '\t']) => *value += &format!("\n{line}"),
                (Some((key, value)), _) => fields.push((key, value.trim().into())),
                _ => {}
            }
        }
        for (key, value) in fields {
            match key.to_lowercase().as_str() {
                "types" => entry.types = words(&value),
                "uris" => entry.uris = words(&value),
                "suites" => entry.suites = words(&value),
                "components" => entry.comps = words(&value),
                "enabled" => entry.disabled = matches!(value.to_lowercase().as_str(), "no" | "false" | "off" | "0"),
                key => entry.options.push(match LISTS.iter().find(|(_, field)| field.eq_ignore_ascii_case(key)) {
                    Some((option, _)) => (option.to_string(), words(&value).join(",")),
                    // One word on a line of its own is only wrapped, unlike a key that is given in full.
                    None if words(&value).len() == 1 => (key.into(), value.trim().into()),
                    None => (key.into(), value),
                }),
            }
        }
        [&entry.types, &entry.uris, &entry.suites].iter().all(|list| !list.is_empty()).then_some(entry)
    }

    pub fn line(&self) -> String {
        let options: Vec<_> = self.options.iter().map(|(key, value)| format!("{key}={value}")).collect();
        let mut parts = Vec::from_iter(self.disabled.then(|| "#".to_owned()));
        parts.extend(self.types.first().cloned());
        parts.extend((!options.is_empty()).then(|| format!("[{}]", options.join(" "))));
        parts.extend(self.uris.first().into_iter().chain(self.suites.first()).chain(&self.comps).cloned());
        // Salt's spacing, for the same bytes.
        let mark = if self.comps.is_empty() { " #" } else { "#" };
        parts.extend(
            (!self.comment.is_empty() && !self.comment.contains('\n')).then(|| format!("{mark}{}", self.comment)),
        );
        parts.join(" ")
    }

    pub fn stanza(&self) -> String {
        let lists =
            [("Types", &self.types), ("URIs", &self.uris), ("Suites", &self.suites), ("Components", &self.comps)];
        let mut fields = Vec::from(lists.map(|(field, items)| (field.to_owned(), items.join(" "))));
        let (architectures, others): (Vec<_>, Vec<_>) = self.options.iter().partition(|(key, _)| key == "arch");
        for (key, value) in others.into_iter().chain(architectures) {
            fields.push(match LISTS.iter().find(|(option, _)| option == key) {
                Some((_, field)) => (field.to_string(), value.replace(',', " ")),
                None => (key.split('-').map(capitalized).collect::<Vec<_>>().join("-"), value.clone()),
            });
        }
        fields.extend(self.disabled.then(|| ("Enabled".into(), "no".into())));
        let lines =
            fields.iter().filter(|(_, value)| !value.is_empty()).map(|(key, value)| format!("{key}: {value}\n"));
        let comment = match self.comment.is_empty() || self.comment.ends_with('\n') {
            true => self.comment.clone(),
            false => format!("#{}\n", self.comment),
        };
        comment + &lines.collect::<String>()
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
        let has = |own: &[String], wanted: &[String]| wanted.iter().all(|item| own.iter().any(|it| same(it, item)));
        has(&self.types, &single.types) && has(&self.uris, &single.uris) && has(&self.suites, &single.suites)
    }

    /// The part that is about `single`, and entries for all else that a stanza defines.
    pub fn split(&self, single: &Self) -> (Self, Vec<Self>) {
        type List = fn(&mut Entry) -> &mut Vec<String>;
        let lists: [List; 3] = [|entry| &mut entry.suites, |entry| &mut entry.uris, |entry| &mut entry.types];
        let (mut part, mut single, mut others) = (self.clone(), single.clone(), Vec::new());
        for list in lists {
            let mut other = part.clone();
            let meant = |item: &String| list(&mut single).iter().any(|wanted| same(item, wanted));
            (*list(&mut part), *list(&mut other)) = std::mem::take(list(&mut part)).into_iter().partition(meant);
            if !list(&mut other).is_empty() {
                others.push(other);
                part.comment.clear();
            }
        }
        (part, others)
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
