//! The secret parts of a URL.
//!
//! People write passwords into URLs as they are. With a `/`, `?` or `#` in one, the URL reads as another host and path,
//! so whatever could be a password is taken for one.

const HIDDEN: &str = "<redacted>";
const ENDS_HOST: [char; 3] = ['/', '?', '#'];

struct Parts<'a> {
    scheme: &'a str,
    /// All that may be a user and a password.
    login: Option<&'a str>,
    /// From the host on.
    rest: &'a str,
}

impl<'a> Parts<'a> {
    fn of(url: &'a str) -> Option<Self> {
        let (scheme, all) = url.split_once("://").filter(|(scheme, _)| *scheme != "salt")?;
        let authority = all.split(ENDS_HOST).next().unwrap_or(all);
        let may_hold_password = authority.contains(':') && !authority.starts_with('[');
        let login_end = if may_hold_password { all.rfind('@') } else { authority.rfind('@') };
        Some(match login_end {
            Some(end) => Self { scheme, login: Some(&all[..end]), rest: &all[end + 1..] },
            None => Self { scheme, login: None, rest: all },
        })
    }
}

/// Whether a program would take part of what may be the password for the host or the path.
pub fn is_ambiguous(url: &str) -> bool {
    Parts::of(url).and_then(|parts| parts.login).is_some_and(|login| login.contains(ENDS_HOST))
}

pub fn has_password(url: &str) -> bool {
    Parts::of(url).and_then(|parts| parts.login).is_some_and(|login| login.contains(':'))
}

/// The URL without its user, password and query.
pub fn redact(url: &str) -> String {
    let Some(Parts { scheme, login, rest }) = Parts::of(url) else { return url.into() };
    let login_shown = if login.is_some() { "<redacted>@" } else { "" };
    let host = rest.split('/').next().unwrap_or(rest);
    // The last `@` may be one within the query.
    if login.is_some_and(|login| login.contains('?')) && (host.contains(['&', '=']) || host == rest) {
        return format!("{scheme}://{HIDDEN}");
    }
    match rest.split_once('?') {
        Some((path, _)) => format!("{scheme}://{login_shown}{path}?{HIDDEN}"),
        None => format!("{scheme}://{login_shown}{rest}"),
    }
}

/// What a program said when it failed on `url`, fit to be shown.
pub fn quote_program(url: &str, said: &str) -> String {
    if is_ambiguous(url) {
        return "its message is withheld, as it may quote a password; in one, write / ? # as %2F %3F %23".into();
    }
    let said = match Parts::of(url).and_then(|parts| parts.login).filter(|login| login.contains(':')) {
        Some(login) => said.replace(login, HIDDEN),
        None => said.into(),
    };
    said.split_whitespace().map(redact).collect::<Vec<_>>().join(" ")
}

/// The URL as programs want it: only the last `@` before the path ends the login, and it holds no space.
pub fn escaped(url: &str) -> String {
    let Some((scheme, all)) = url.split_once("://") else { return url.into() };
    let (authority, path) = all.split_at(all.find(ENDS_HOST).unwrap_or(all.len()));
    let extra = authority.matches('@').count().saturating_sub(1);
    format!("{scheme}://{}{path}", authority.replacen('@', "%40", extra)).replace(' ', "%20")
}

/// The host and the path, with nothing that may be secret.
pub fn public_part(url: &str) -> String {
    let shown = redact(url);
    let rest = shown.split_once("://").map_or(shown.as_str(), |(_, rest)| rest);
    let rest = rest.trim_start_matches(HIDDEN).trim_start_matches('@');
    rest.split('?').next().unwrap_or(rest).into()
}

/// The last part of a path or a URL, without a query.
pub fn base_name(url: &str) -> &str {
    let Some((_, all)) = url.split_once("://") else { return url.rsplit('/').next().unwrap_or(url) };
    let (authority, path) = all.split_at(all.find(ENDS_HOST).unwrap_or(all.len()));
    let port = authority.rsplit('@').next().and_then(|host| host.rsplit_once(':'));
    // In `host:8080/app@1.tgz`, what could be a password is a port, and the `@` belongs to the path.
    let reads_as_written = path.starts_with('/') && port.is_some_and(|(_, port)| port.parse::<u16>().is_ok());
    let from_host = match Parts::of(url) {
        Some(parts) if !reads_as_written => parts.rest,
        _ => all,
    };
    let path = from_host.split(['?', '#']).next().unwrap_or(from_host);
    path.rsplit('/').next().unwrap_or(path)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_part_of_a_password_is_shown() {
        for start in ["Plum", "123", "Plum@Plum"] {
            for mark in ["/", "@", "#", "?", ":", " ", "/@", "?@#", "://"] {
                let url = format!("https://me:{start}{mark}Pear@host/files/app.tgz?token=Fig");
                assert_eq!(redact(&url), "https://<redacted>@host/files/app.tgz?<redacted>");
                assert_eq!(public_part(&url), "host/files/app.tgz");
                assert!(!quote_program(&url, &format!("cannot read {url}")).contains("Pear"));
                assert!(!base_name(&url).contains("Plum"), "{url}");
            }
        }
        assert_eq!(redact("https://me:Plum@host/a?mail=a@b&token=Fig"), "https://<redacted>");
    }

    #[test]
    fn an_at_sign_in_a_path_is_no_login() {
        assert_eq!(redact("https://host/@scope/app.tgz"), "https://host/@scope/app.tgz");
        assert_eq!(redact("git+ssh://git@host/app@v1"), "git+ssh://<redacted>@host/app@v1");
        assert_eq!(base_name("http://host:8080/app@1.tgz"), "app@1.tgz");
        assert_eq!(escaped("http://me:a@b@host/c@d e"), "http://me:a%40b@host/c@d%20e");
    }
}
