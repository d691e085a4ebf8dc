//! Copies files between the controller and the host. The controller itself answers the functions that only list or read.

use std::io::Read;
use std::path::{Path, PathBuf};

use brine_data::{Dict, Value, glob};
use brine_macros::function;
use brine_wire::{Context, Kwargs, Level, Question, Result, fail};

use crate::Host;
use crate::host::files::{self, AbsPath, Access, Pattern, is_selected};
use crate::registry::module;
use crate::source::url::base_name;
use crate::source::{self, Content, Location, Templating, Verification, cache, rendered_path};

module!(Function "cp" contends Nothing: get_file, get_template, get_url, get_dir, cache_file, cache_files, cache_dir, cache_dest, is_cached,
    push, push_dir);

/// `None` for a `salt://` file or a file of the host that does not exist.
fn content(host: &Host, url: &str, template: Option<&Templating>, hash: Option<String>) -> Result<Option<Content>> {
    let exists = match Location::of(url)? {
        Location::Controller => host.controller().find(url)?.is_some(),
        Location::Host(path) => path.exists(),
        Location::Web => true,
    };
    exists.then(|| source::fetch(host, url, template, &Verification::optional(hash))).transpose()
}

/// `dest`, or a name within it where that is a folder.
fn destination(url: &str, dest: &str) -> PathBuf {
    let path = files::expand_home(dest);
    if dest.ends_with('/') || path.is_dir() {
        let name = base_name(url);
        return path.join(if name.is_empty() { "index.html" } else { name });
    }
    path
}

/// With an empty `dest` it goes to the cache.
fn put(host: &Host, url: &str, content: &Content, dest: &str, makedirs: bool) -> Result<PathBuf> {
    if dest.is_empty() {
        let place = cache::place(host.controller(), url)?;
        let is_own_copy = matches!(Location::of(url)?, Location::Host(_));
        if !is_own_copy {
            cache::store(host, &place, content)?;
        }
        return Ok(place);
    }
    let path = destination(url, dest);
    if makedirs {
        host.make_folders(files::parent(&path), Access::KEEP)?;
    }
    content.write_to(host, &path, Access::KEEP)?;
    Ok(path)
}

/// A path with no scheme is often a `salt://` URL that lacks it, which must not pass for a file that the roots lack.
fn require_if_local(url: &str) -> Result<()> {
    match Location::of(url)? {
        Location::Host(path) if !path.exists() => {
            fail!("{} does not exist on the host; a file of the project is salt://PATH", path.display())
        }
        _ => Ok(()),
    }
}

/// Copy a file to `dest` on the host, and return its path, or empty text where the file roots lack it.
///
/// With `template`, both paths are templates, and any other argument is a variable.
#[function]
fn get_file(
    host: &Host,
    path: String,
    dest: String,
    saltenv: Option<String>,
    #[default(false)] makedirs: bool,
    template: Option<String>,
    _gzip: Option<Value>,
    variables: Kwargs,
) -> Result<PathBuf> {
    let host = host.in_saltenv(saltenv.as_deref());
    let [url, dest] = rendered_paths(&host, [path, dest], template, &variables.0)?;
    require_if_local(&url)?;
    let Some(content) = content(&host, &url, None, None)? else { return Ok(PathBuf::new()) };
    put(&host, &url, &content, &dest, makedirs)
}

fn rendered_paths(host: &Host, paths: [String; 2], template: Option<String>, variables: &Dict) -> Result<[String; 2]> {
    let template = Templating::new(template.as_deref(), Some(variables), None);
    if template.is_none() {
        for unused in variables.keys() {
            host.log(Level::Warning, format!("the argument '{unused}' is unknown and has no effect"));
        }
    }
    let [from, to] = paths.map(|path| rendered_path(host, path, template.as_ref()));
    Ok([from?, to?])
}

/// Render a template to `dest`, and return its path. Any other argument is a variable.
#[function]
fn get_template(
    host: &Host,
    path: String,
    dest: String,
    #[default("jinja")] template: String,
    saltenv: Option<String>,
    #[default(false)] makedirs: bool,
    context: Option<Dict>,
    variables: Kwargs,
) -> Result<PathBuf> {
    let host = host.in_saltenv(saltenv.as_deref());
    let template = Templating::new(Some(&template), Some(&variables.0), context.as_ref());
    require_if_local(&path)?;
    if let Location::Host(local) = Location::of(&path)?
        && files::is_same(&local, &destination(&path, &dest))
    {
        fail!("the template {} is its own destination, and rendering would destroy it", local.display());
    }

    let Some(content) = content(&host, &path, template.as_ref(), None)? else { return Ok(PathBuf::new()) };
    if !dest.is_empty() {
        return put(&host, &path, &content, &dest, makedirs);
    }
    let place = cache::place_of_rendered(host.controller(), &path)?;
    cache::store(&host, &place, &content)?;
    Ok(place)
}

/// Copy any source to `dest` and return its path, or with `dest` None return its content. False if there is none.
#[function]
fn get_url(
    host: &Host,
    path: String,
    #[default("")] dest: Option<String>,
    saltenv: Option<String>,
    #[default(false)] makedirs: bool,
    source_hash: Option<String>,
) -> Result<Value> {
    let host = host.in_saltenv(saltenv.as_deref());
    match (content(&host, &path, None, source_hash)?, dest) {
        (None, _) => {
            host.log(
                Level::Error,
                format!("Unable to fetch file {path} from saltenv {}.", host.controller().saltenv()),
            );
            Ok(false.into())
        }
        (Some(content), None) => content.read(host.controller()).map(Value::from_bytes),
        (Some(content), Some(dest)) => put(&host, &path, &content, &dest, makedirs).map(Value::from),
    }
}

/// Copy a `salt://` folder into `dest`, and list the files.
#[function]
fn get_dir(
    host: &Host,
    path: String,
    dest: String,
    saltenv: Option<String>,
    template: Option<String>,
    _gzip: Option<Value>,
    variables: Kwargs,
) -> Result<Vec<PathBuf>> {
    let host = host.in_saltenv(saltenv.as_deref());
    let [url, dest] = rendered_paths(&host, [path, dest], template, &variables.0)?;
    let root = files::expand_home(&dest).join(base_name(url.replace("/?", "?").trim_end_matches('/')));
    let tree = host.controller().list(&url)?.unwrap_or_default();

    for folder in &tree.folders {
        host.make_folders(&root.join(files::name_from_text(folder)), Access::KEEP)?;
    }
    let mut copied = Vec::new();
    for (relative, blob) in tree.files {
        let path = root.join(files::name_from_text(&relative));
        host.make_folders(files::parent(&path), Access::KEEP)?;
        Content::Blob(blob).write_to(&host, &path, Access::KEEP)?;
        copied.push(path);
    }
    Ok(copied)
}

/// Copy a source to brine's cache on the host, and return its path there, or False.
#[function]
fn cache_file(
    host: &Host,
    path: String,
    saltenv: Option<String>,
    source_hash: Option<String>,
    #[default(true)] verify_ssl: bool,
    #[default(false)] use_etag: bool,
) -> Result<Value> {
    if !matches!(Location::of(&path)?, Location::Web) {
        let host = host.in_saltenv(saltenv.as_deref());
        let Some(content) = content(&host, &path, None, source_hash)? else { return Ok(false.into()) };
        return put(&host, &path, &content, "", false).map(Value::from);
    }
    let how = Verification { verify_ssl, use_etag, ..Verification::optional(source_hash) };
    cache::download(&host.in_saltenv(saltenv.as_deref()), &path, &how).map(Value::from)
}

/// Cache several sources, given as a list or with commas.
#[function]
fn cache_files(host: &Host, paths: Vec<String>, saltenv: Option<String>) -> Result<Vec<Value>> {
    paths
        .iter()
        .flat_map(|paths| paths.split(','))
        .map(|url| cache_file(host, url.into(), saltenv.clone(), None, true, false))
        .collect()
}

/// Cache the files of a `salt://` folder, and list their paths.
#[function]
fn cache_dir(
    host: &Host,
    path: String,
    saltenv: Option<String>,
    #[default(false)] include_empty: bool,
    include_pat: Vec<Pattern>,
    exclude_pat: Vec<Pattern>,
) -> Result<Vec<PathBuf>> {
    let host = host.in_saltenv(saltenv.as_deref());
    let root = cache::place(host.controller(), &path)?;
    let tree = host.controller().list(&path)?.unwrap_or_default();
    let folder = path.trim_start_matches("salt://").split('?').next().unwrap_or_default().trim_end_matches('/');

    let mut cached = Vec::new();
    for (relative, blob) in tree.files {
        let name = format!("{folder}/{relative}");
        if is_selected(&include_pat, &exclude_pat, &name)? {
            let copy = root.join(files::name_from_text(&relative));
            cache::store(&host, &copy, &Content::Blob(blob))?;
            cached.push(copy);
        }
    }
    if include_empty {
        for folder in &tree.folders {
            host.make_folders(&root.join(files::name_from_text(folder)), Access::mode(0o700))?;
        }
    }
    Ok(cached)
}

/// Return where the cache would keep a source.
#[function]
fn cache_dest(host: &Host, url: String, saltenv: Option<String>) -> Result<PathBuf> {
    cache::place(host.in_saltenv(saltenv.as_deref()).controller(), &url)
}

/// Return the path of the cached copy of a source, or empty text.
#[function]
fn is_cached(host: &Host, path: String, saltenv: Option<String>) -> Result<PathBuf> {
    let host = host.in_saltenv(saltenv.as_deref());
    let places = [cache::place(host.controller(), &path)?, cache::place_of_rendered(host.controller(), &path)?];
    Ok(places.into_iter().find(|place| place.exists()).unwrap_or_default())
}

/// Sends a file to the controller in parts, to be stored under `name`.
fn send(host: &Host, path: &Path, name: &Path) -> Result<()> {
    if !path.is_file() {
        fail!("{} is not a regular file", path.display());
    }
    let file = files::open_guarded(path)?;
    let mut offset = 0;
    loop {
        let mut bytes = Vec::new();
        let length = (&file).take(Question::MAX_PART.into()).read_to_end(&mut bytes).context(|| path.display())?;
        let last = length < Question::MAX_PART as usize;
        let stored = host.controller().send(Question::Push { path: files::shown(name), offset, bytes, last });
        stored()?;
        if last {
            return Ok(());
        }
        offset += length as u64;
    }
}

/// Copy a file of the host to that host's folder in the controller's cache, under its own path or `upload_path`.
#[function(pushes_files)]
fn push(
    host: &Host,
    path: AbsPath,
    #[default(false)] keep_symlinks: bool,
    upload_path: Option<PathBuf>,
    #[default(false)] remove_source: bool,
) -> Result<bool> {
    let path = if keep_symlinks { path.0 } else { files::resolve(&path.0)? };
    send(host, &path, upload_path.as_ref().unwrap_or(&path))?;
    if remove_source {
        host.remove(&path)?;
    }
    Ok(true)
}

/// Push the files below a folder, or those whose names match `glob`. Return whether there were any.
#[function(pushes_files)]
fn push_dir(
    host: &Host,
    path: AbsPath,
    #[name("glob")] pattern: Option<String>,
    upload_path: Option<PathBuf>,
) -> Result<bool> {
    if path.0.is_file() {
        return push(host, path, false, upload_path, false);
    }
    let root = files::resolve(&path.0)?;
    let fits =
        |path: &Path| pattern.as_ref().is_none_or(|pattern| glob::matches(pattern, base_name(&path.to_string_lossy())));
    let chosen: Vec<_> =
        files::walk(&root, None)?.into_iter().filter(|entry| entry.found.is_file() && fits(&entry.path)).collect();
    for entry in &chosen {
        let relative = entry.path.strip_prefix(&root).unwrap_or(&entry.path);
        send(host, &entry.path, &upload_path.as_ref().unwrap_or(&root).join(relative))?;
    }
    Ok(!chosen.is_empty())
}
