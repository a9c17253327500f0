//! Files that look like the settings file, but are not read because of their name or place.

use super::keys;
use crate::domain::tree::Tree;

pub const FILE: &str = ".github/reviewer.toml";

const FOLDERS: [&str; 7] = ["", ".github", "github", ".github/workflows", ".config", ".review", ".reviewer"];
const NAMES: [&str; 4] = ["reviewer", "reviewers", "reviewer-action", "review"];
const ENDINGS: [&str; 9] = ["", "toml", "tml", "toml.txt", "toml.toml", "yml", "yaml", "json", "ini"];

pub struct Stray {
    pub path: String,
    pub sets_exclude: bool,
}

/// A file must also hold a setting, since other tools use such names too.
pub fn stray_files(tree: &dyn Tree, paths: &[String]) -> Vec<Stray> {
    let read = |path: &String| {
        let text = tree.text(path).ok()?;
        let names = text.split(['\n', '{', ',']).filter_map(|entry| Some(entry.split_once(['=', ':'])?.0));
        let names = names.map(|name| name.trim().trim_matches(['"', '\'']).replace('_', "-"));
        let settings: Vec<_> = names.filter(|name| keys::keys().iter().any(|key| key.name == *name)).collect();
        let sets_exclude = settings.iter().any(|name| name == "exclude");
        (!settings.is_empty()).then(|| Stray { path: path.clone(), sets_exclude })
    };
    paths.iter().filter(|path| is_near_miss(path)).filter_map(read).collect()
}

fn is_near_miss(path: &str) -> bool {
    let among = |names: &[&str], name: &str| names.iter().any(|known| known.eq_ignore_ascii_case(name));
    let (folder, file) = path.rsplit_once('/').unwrap_or(("", path));
    let file = file.trim_start_matches('.');
    let (name, ending) = file.split_once('.').unwrap_or((file, ""));
    let is_workflow = among(&[".github/workflows"], folder) && among(&["yml", "yaml"], ending);
    let is_in_our_folder = among(&[".review", ".reviewer"], folder) && among(&["config", "settings"], name);
    let is_script = folder.is_empty() && ending.is_empty() && !path.starts_with('.');
    among(&FOLDERS, folder)
        && (among(&NAMES, name) || is_in_our_folder)
        && among(&ENDINGS, ending)
        && !(is_workflow || is_script || path == FILE)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_near_miss_is_in_another_case_place_or_format() {
        for path in [".github/Reviewer.toml", ".reviewer.toml", ".github/reviewer.yml", ".review/config.toml"] {
            assert!(is_near_miss(path), "{path}");
        }
        for path in [FILE, ".github/workflows/reviewer.yml", "src/reviewer.toml", ".github/config.yml", "review"] {
            assert!(!is_near_miss(path), "{path}");
        }
    }
}
