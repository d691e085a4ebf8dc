//! Reads what `nft --handle list table` prints. Its JSON is no choice, as a rule must go back in as text.

#[derive(Clone)]
pub struct Rule {
    pub text: String,
    pub handle: String,
}

impl Rule {
    /// The text without its comment, and that.
    pub fn and_comment(&self) -> (&str, Option<&str>) {
        let parts = self.text.strip_suffix('"').and_then(|text| text.rsplit_once(" comment \""));
        parts.map_or((&self.text, None), |(text, comment)| (text, Some(comment)))
    }
}

/// A chain, a set, or another thing that a table holds.
#[derive(Clone, Default)]
pub struct Block {
    /// Such as `chain input`.
    pub title: String,
    /// Its lines other than rules.
    pub settings: String,
    pub rules: Vec<Rule>,
}

impl Block {
    pub fn chain_name(&self) -> Option<&str> {
        self.title.strip_prefix("chain ")
    }

    /// The word after `type`, `hook`, `priority` or `policy`, which only a base chain has.
    pub fn setting(&self, key: &str) -> Option<&str> {
        let line = self.settings.lines().find(|line| line.starts_with("type "))?;
        line.split([' ', ';']).skip_while(|word| *word != key).nth(1)
    }

    pub fn declaration(&self) -> String {
        format!("{} {{\n{}}}\n", self.title, self.settings)
    }

    pub fn handles_of(&self, text: &str) -> Vec<String> {
        self.rules.iter().filter(|rule| rule.text == text).map(|rule| rule.handle.clone()).collect()
    }
}

#[derive(Default)]
pub struct Listing {
    pub text: String,
    /// The table's own lines, such as its flags.
    pub settings: String,
    pub blocks: Vec<Block>,
}

fn split_handle(line: &str) -> (&str, Option<&str>) {
    match line.rsplit_once(" # handle ") {
        Some((text, handle)) if handle.bytes().all(|byte| byte.is_ascii_digit()) => (text, Some(handle)),
        _ => (line, None),
    }
}

impl Listing {
    pub fn parse(text: String) -> Self {
        let mut listing = Self::default();
        // The lines so far of a rule that holds a chain of its own, as in `jump { .. }`.
        let mut begun = String::new();
        for line in text.lines() {
            let depth = line.len() - line.trim_start_matches('\t').len();
            let (line, handle) = split_handle(line.trim());
            match (depth, listing.blocks.last_mut(), handle) {
                (0, ..) => {}
                (1, ..) => match line.strip_suffix(" {") {
                    Some(title) => listing.blocks.push(Block { title: title.into(), ..Block::default() }),
                    None if line == "}" => {}
                    None => listing.settings.extend([line, "\n"]),
                },
                (2, Some(block), Some(handle)) => {
                    block.rules.push(Rule { text: std::mem::take(&mut begun) + line, handle: handle.into() });
                }
                (_, Some(block), _) if block.chain_name().is_some() && (depth > 2 || line.ends_with('{')) => {
                    begun.extend([line, "\n"]);
                }
                (_, Some(block), _) => block.settings.extend([line, "\n"]),
                (_, None, _) => {}
            }
        }
        Self { text, ..listing }
    }

    pub fn chain(&self, name: &str) -> Option<&Block> {
        self.blocks.iter().find(|block| block.chain_name() == Some(name))
    }

    /// Declares what a rule for `chain` may name. The chains are bare, as their hooks may need devices.
    pub fn needed_by(&self, chain: &str, rule: &str) -> String {
        let declared = |block: &Block| match block.chain_name() {
            // Some rules are valid only at some hooks.
            Some(name) if name == chain && !block.settings.contains(" device") => Some(block.declaration()),
            Some(_) => Some(format!("{} {{\n}}\n", block.title)),
            None => rule.contains(block.title.rsplit(' ').next()?).then(|| block.declaration()),
        };
        self.blocks.iter().filter_map(declared).collect()
    }
}
