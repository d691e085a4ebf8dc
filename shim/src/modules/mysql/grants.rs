//! Privileges, compared by what they allow and not by how they are written.

use brine_data::Value;
use brine_macros::Params;
use brine_wire::{CallError, Consent, Context, FromArg, Result, fail};

use super::accounts::Account;
use super::client::Server;
use super::{column, identifier, literal};
use crate::{Host, Probe};

const ALL: &str = "ALL PRIVILEGES";
const GRANT_OPTION: &str = "GRANT OPTION";
const USAGE: &str = "USAGE";
/// Names that a server takes, each with the one that it may show instead.
const SYNONYMS: [(&str, &str); 6] = [
    ("ALL", ALL),
    ("BINLOG MONITOR", "REPLICATION CLIENT"),
    ("REPLICATION REPLICA", "REPLICATION SLAVE"),
    ("REPLICA MONITOR", "SLAVE MONITOR"),
    ("READ ONLY ADMIN", "READ_ONLY ADMIN"),
    ("DELETE VERSIONING ROWS", "DELETE HISTORY"),
];

#[derive(PartialEq)]
enum Token {
    Word(String),
    Quoted(String),
    Mark(char),
}

impl Token {
    fn is(&self, keyword: &str) -> bool {
        matches!(self, Self::Word(word) if word.eq_ignore_ascii_case(keyword))
    }

    /// `None` for `*`.
    fn name(&self) -> Option<Option<String>> {
        match self {
            Self::Word(name) | Self::Quoted(name) => Some(Some(name.clone())),
            Self::Mark(mark) => (*mark == '*').then_some(None),
        }
    }
}

fn tokens(sql: &str) -> Vec<Token> {
    let is_of_word = |letter: &char| letter.is_alphanumeric() || matches!(letter, '_' | '$');
    let mut found = Vec::new();
    let mut letters = sql.chars().peekable();
    while let Some(first) = letters.next() {
        let mut text = String::new();
        if matches!(first, '`' | '\'' | '"') {
            while let Some(letter) = letters.next() {
                if letter == first && letters.next_if_eq(&first).is_none() {
                    break;
                }
                text.push(letter);
            }
            found.push(Token::Quoted(text));
        } else if is_of_word(&first) {
            text.push(first);
            text.extend(std::iter::from_fn(|| letters.next_if(is_of_word)));
            found.push(Token::Word(text));
        } else if !first.is_whitespace() {
            found.push(Token::Mark(first));
        }
    }
    found
}

#[derive(Clone, PartialEq)]
struct Privilege {
    name: String,
    column: Option<String>,
}

impl Privilege {
    fn new(name: &str, column: Option<String>) -> Self {
        let name = SYNONYMS.iter().find(|(synonym, _)| *synonym == name).map_or(name, |(_, usual)| usual);
        Self { name: name.into(), column }
    }

    /// Reads `SELECT (a, b), LOCK TABLES`.
    fn list(tokens: &[Token]) -> Option<Vec<Self>> {
        let mut all = Vec::new();
        let (mut words, mut columns) = (Vec::new(), Vec::new());
        let mut is_in_brackets = false;
        for token in tokens.iter().chain([&Token::Mark(',')]) {
            match (token, is_in_brackets) {
                (Token::Mark('('), false) | (Token::Mark(')'), true) => is_in_brackets = !is_in_brackets,
                (Token::Word(name) | Token::Quoted(name), true) => columns.push(Some(name.to_lowercase())),
                (Token::Mark(','), true) => {}
                (Token::Word(word), false) if !token.is("ON") => words.push(word.to_uppercase()),
                (Token::Mark(','), false) if !words.is_empty() => {
                    if columns.is_empty() {
                        columns.push(None);
                    }
                    let name = std::mem::take(&mut words).join(" ");
                    all.extend(columns.drain(..).map(|column| Self::new(&name, column)));
                }
                _ => return None,
            }
        }
        (!is_in_brackets).then_some(all)
    }

    fn covers(&self, other: &Self) -> bool {
        let is_named = self.name == other.name || (self.name == ALL && other.name != GRANT_OPTION);
        is_named && (self.column.is_none() || self.column == other.column)
    }

    fn sql(&self) -> String {
        match &self.column {
            Some(column) => format!("{} ({})", self.name, identifier(column)),
            None => self.name.clone(),
        }
    }
}

/// What privileges are on. `None` stands for `*`.
#[derive(Clone, PartialEq)]
struct Object {
    /// Empty, or words such as `PROCEDURE `.
    kind: String,
    database: Option<String>,
    table: Option<String>,
}

impl Object {
    fn parse(tokens: &[Token]) -> Option<Self> {
        let [words @ .., database, Token::Mark('.'), table] = tokens else { return None };
        let mut kind = String::new();
        for word in words.iter().filter(|word| !word.is("TABLE")) {
            let known = ["FUNCTION", "PROCEDURE", "PACKAGE", "BODY"].into_iter().find(|known| word.is(known))?;
            kind += &format!("{known} ");
        }
        // A routine's name has no case.
        let table = table.name()?.map(|name| if kind.is_empty() { name } else { name.to_lowercase() });
        Some(Self { kind, database: database.name()?, table })
    }

    /// In a grant on a whole database, `_` would match any character. `%` stays a wildcard, as in Salt.
    fn escaped(text: &str) -> Option<Self> {
        let (database, table) = text.rsplit_once('.')?;
        let database = if table == "*" { database.replace('_', "\\_") } else { database.into() };
        let named = |name: String| (name != "*").then_some(name);
        Some(Self { kind: String::new(), database: named(database), table: named(table.into()) })
    }

    /// As a grant by hand usually spells it. That one holds for this database too.
    fn unescaped(&self) -> Self {
        Self { database: self.database.as_ref().map(|name| name.replace("\\_", "_")), ..self.clone() }
    }

    fn sql(&self) -> String {
        let part = |name: &Option<String>| name.as_deref().map_or("*".into(), identifier);
        format!("{}{}.{}", self.kind, part(&self.database), part(&self.table))
    }
}

/// A line of SHOW GRANTS. Those of roles and proxies give `None`.
fn parse_line(line: &str) -> Option<(Object, Vec<Privilege>)> {
    let all = tokens(line.strip_prefix("GRANT ")?);
    let (names, rest) = all.split_at(all.iter().position(|token| token.is("ON"))?);
    let (object, rest) = rest.split_at(rest.iter().position(|token| token.is("TO"))?);
    let mut privileges = Privilege::list(names)?;
    if rest.windows(2).any(|pair| pair[0].is("GRANT") && pair[1].is("OPTION")) {
        privileges.push(Privilege::new(GRANT_OPTION, None));
    }
    Some((Object::parse(&object[1..])?, privileges))
}

/// The lines of SHOW GRANTS, without the hash of the password.
pub fn lines(probe: &Probe, account: &Account) -> Result<Vec<String>> {
    let without_hash = |line: String| match line.split_once(" IDENTIFIED ") {
        Some((start, rest)) if rest.contains(" WITH GRANT OPTION") => format!("{start} WITH GRANT OPTION"),
        Some((start, _)) => start.into(),
        None => line,
    };
    let all = account.server.list(probe, &format!("SHOW GRANTS FOR {}", account.quoted()))?;
    Ok(all.into_iter().map(without_hash).collect())
}

/// The argument `ssl_option`, as the columns of `mysql.user` would hold it. Empty if it asks for nothing.
#[derive(Default)]
pub struct Tls {
    kind: &'static str,
    details: [String; 3],
}

const TLS_DETAILS: [(&str, &str); 3] =
    [("CIPHER", "ssl_cipher"), ("ISSUER", "x509_issuer"), ("SUBJECT", "x509_subject")];

impl FromArg for Tls {
    fn from_arg(value: Value) -> Result<Self, String> {
        const EXPECTED: &str = "a list of mappings of SSL, X509, CIPHER, ISSUER or SUBJECT";
        let mut tls = Self::default();
        let (mut needs_tls, mut needs_certificate) = (false, false);
        for item in value.as_items().iter().filter(|item| item.is_truthy()) {
            for (key, value) in item.as_dict().ok_or(EXPECTED)?.iter().filter(|(_, value)| value.is_truthy()) {
                match key.to_string().trim().to_uppercase().as_str() {
                    "SSL" => needs_tls = true,
                    "X509" => needs_certificate = true,
                    other => {
                        let place = TLS_DETAILS.iter().position(|(word, _)| *word == other).ok_or(EXPECTED)?;
                        tls.details[place] = value.to_string();
                    }
                }
            }
        }
        // Each kind includes those after it.
        if tls.details.iter().any(|detail| !detail.is_empty()) {
            tls.kind = "SPECIFIED";
        } else if needs_certificate {
            tls.kind = "X509";
        } else if needs_tls {
            tls.kind = "ANY";
        }
        Ok(tls)
    }
}

impl Tls {
    /// The statement that the account still needs.
    pub fn due(&self, account: &Account) -> Option<String> {
        let row = account.row.as_ref().filter(|_| !self.kind.is_empty())?;
        let details = || TLS_DETAILS.iter().zip(&self.details);
        let named = details().filter(|(_, value)| !value.is_empty());
        // What the account requires beyond this stays.
        let strictness = |kind| ["ANY", "X509", "SPECIFIED"].iter().position(|known| *known == kind);
        let is_strict_enough = strictness(column(row, "ssl_type")) >= strictness(self.kind);
        if is_strict_enough && named.clone().all(|((_, name), value)| column(row, name) == value) {
            return None;
        }
        let required = match self.kind {
            "ANY" => "SSL".into(),
            "X509" => "X509".into(),
            _ => Vec::from_iter(named.map(|((word, _), value)| format!("{word} {}", literal(value)))).join(" AND "),
        };
        Some(format!("ALTER USER {} REQUIRE {required}", account.quoted()))
    }
}

/// A grant, as the arguments give it.
#[derive(Clone, Params)]
pub struct Grant {
    pub grant: String,
    pub database: String,
    pub user: String,
    #[default("localhost")]
    pub host: String,
    #[default(false)]
    grant_option: Consent,
    #[default(true)]
    escape: bool,
}

/// A grant beside what its account holds.
pub struct Standing {
    pub account: Account,
    object: Object,
    wanted: Vec<Privilege>,
    held: Vec<(Object, Vec<Privilege>)>,
}

impl Grant {
    pub fn standing(&self, probe: &Probe, server: &Server) -> Result<Standing> {
        let mut wanted = Privilege::list(&tokens(&self.grant))
            .context(|| format!("'{}' is no list of privileges, such as 'SELECT, INSERT'", self.grant))?;
        if self.grant_option.0 {
            wanted.push(Privilege::new(GRANT_OPTION, None));
        }
        // Every account has that one.
        wanted.retain(|privilege| privilege.name != USAGE);
        let object = match self.escape {
            true => Object::escaped(&self.database),
            // Salt passes it through Python's `%` formatting.
            false => Object::parse(&tokens(&self.database.replace("%%", "%"))),
        };
        let mut object = object.context(|| format!("'{}' must be of the form db.table or db.*", self.database))?;

        let account = Account::find(probe, server.clone(), self.user.clone(), self.host.clone())?;
        if account.folds_names {
            object.database = object.database.map(|name| name.to_lowercase());
            object.table = object.table.map(|name| name.to_lowercase());
        }
        let lines = if account.row.is_some() { lines(probe, &account)? } else { Vec::new() };
        // MariaDB adds the grants of the default role, and of PUBLIC, for the account that asks.
        let is_own = |line: &&String| line.rsplit_once(" TO ").is_some_and(|(_, grantee)| grantee.contains('@'));
        let held = lines.iter().filter(is_own).filter_map(|line| parse_line(line)).collect();
        let mut standing = Standing { account, object, wanted, held };
        standing.recognize_all(probe)?;
        Ok(standing)
    }

    /// Runs the statements, and checks that they did what they should.
    pub fn change(&self, host: &Host, server: &Server, statements: &[String], is_granted: bool) -> Result<()> {
        server.execute(host, &statements.join(";\n"))?;
        let after = self.standing(host, server)?;
        if is_granted && !after.is_held() {
            fail!("the server took the grant, but SHOW GRANTS does not list all of '{}'", self.grant);
        }
        if !is_granted && !after.revoking().is_empty() {
            fail!("{} still holds some of '{}' through a wider grant", after.account.shown(), self.grant);
        }
        Ok(())
    }
}

impl Standing {
    /// MySQL 8 spells out a global ALL PRIVILEGES.
    fn recognize_all(&mut self, probe: &Probe) -> Result<()> {
        let all = Privilege::new(ALL, None);
        if self.account.is_on_mariadb() || self.object.database.is_some() || !self.wanted.contains(&all) {
            return Ok(());
        }
        let known = self.account.server.list(probe, "SHOW PRIVILEGES")?;
        let is_held = |name: &String| {
            let name = name.to_uppercase();
            [USAGE, GRANT_OPTION, "PROXY"].contains(&name.as_str())
                || self.holds(&self.object, &Privilege::new(&name, None))
        };
        if known.iter().all(is_held) {
            self.held.push((self.object.clone(), vec![all]));
        }
        Ok(())
    }

    fn holds(&self, object: &Object, wanted: &Privilege) -> bool {
        let mut lists = self.held.iter().filter(|(on, _)| on == object);
        lists.any(|(_, privileges)| privileges.iter().any(|held| held.covers(wanted)))
    }

    fn has_any_on(&self, object: &Object) -> bool {
        self.held.iter().any(|(on, _)| on == object)
    }

    pub fn is_held(&self) -> bool {
        // Of two grants that match a database, the server heeds only the more exact.
        let object = if self.has_any_on(&self.object) { self.object.clone() } else { self.object.unescaped() };
        self.account.row.is_some() && self.wanted.iter().all(|wanted| self.holds(&object, wanted))
    }

    pub fn granting(&self, revoke_first: bool) -> Result<Vec<String>> {
        if self.account.row.is_none() {
            let account = self.account.shown();
            return Err(CallError::blocked(format_args!(
                "there is no user {account}; make it with mysql_user.present"
            )));
        }
        if self.is_held() {
            return Ok(Vec::new());
        }
        let grant = self.grant_of(&self.wanted);
        Ok(match (revoke_first, self.has_any_on(&self.object)) {
            // A grant that the server refuses stops this before anything is lost.
            (true, true) => {
                let revoke = format!("REVOKE {ALL} ON {} FROM {}", self.object.sql(), self.account.quoted());
                vec![grant.clone(), revoke, grant]
            }
            // The new grant would hide one that was made by hand, so it takes over that one's privileges.
            (false, false) => {
                let hidden = self.held.iter().filter(|(on, _)| *on == self.object.unescaped());
                hidden.map(|(_, privileges)| self.grant_of(privileges)).chain([grant]).collect()
            }
            _ => vec![grant],
        })
    }

    fn grant_of(&self, privileges: &[Privilege]) -> String {
        let (option, plain): (Vec<_>, Vec<_>) = privileges.iter().partition(|one| one.name == GRANT_OPTION);
        let names = if plain.is_empty() { USAGE.into() } else { listed(&plain) };
        let with = if option.is_empty() { "" } else { " WITH GRANT OPTION" };
        format!("GRANT {names} ON {} TO {}{with}", self.object.sql(), self.account.quoted())
    }

    /// Takes away whichever of the privileges are held, under either spelling of the database.
    pub fn revoking(&self) -> Vec<String> {
        let mut objects = vec![self.object.clone(), self.object.unescaped()];
        objects.dedup();
        let mut statements = Vec::new();
        for object in objects {
            // Revoking a table's privilege takes it from the columns too.
            let is_on_a_column = |wanted: &Privilege| {
                let mut held = self.held.iter().filter(|(on, _)| *on == object).flat_map(|(_, privileges)| privileges);
                held.any(|held| held.column.is_some() && wanted.covers(held))
            };
            let held = self.wanted.iter().filter(|wanted| self.holds(&object, wanted) || is_on_a_column(wanted));
            // ALL PRIVILEGES cannot stand in a list.
            let (option, plain): (Vec<_>, Vec<_>) = held.partition(|wanted| wanted.name == GRANT_OPTION);
            for group in [plain, option].iter().filter(|group| !group.is_empty()) {
                statements.push(format!("REVOKE {} ON {} FROM {}", listed(group), object.sql(), self.account.quoted()));
            }
        }
        statements
    }
}

fn listed(privileges: &[&Privilege]) -> String {
    Vec::from_iter(privileges.iter().map(|privilege| privilege.sql())).join(", ")
}
