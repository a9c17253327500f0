//! Secrets that are known by where they stand, whatever they look like: in a file that exists to hold credentials, or
//! under a password-like key of a configuration file.

use std::borrow::Cow;

use regex::Regex;

use super::credential_patterns::{Block, PATTERNS, Pattern};
use super::secrets::MASK;
use crate::domain::change::FileChange;
use crate::domain::diff::DiffLine;
use crate::domain::text;
use crate::domain::tree::Tree;

enum Holder {
    /// Every line is a secret.
    Key,
    /// Every value is.
    Environment,
    /// The values that these find are.
    Configuration(Vec<&'static Pattern>),
}

/// Masks a file's own lines, or a run of them. Every line keeps its number.
pub fn mask<'a>(path: &str, text: &'a str) -> Cow<'a, str> {
    match holder(path) {
        Some(Holder::Key) => {
            by_line(text, |line| if line.is_empty() || line.starts_with("-----") { line.into() } else { MASK.into() })
        }
        Some(Holder::Environment) => mask_environment(text),
        Some(Holder::Configuration(finders)) if may_hold_one(text) => mask_configuration(text, &finders),
        _ => text.into(),
    }
}

/// Masks the hunks, as the file that they were in and as the one that they are in.
pub fn mask_change(file: &mut FileChange, base: &dyn Tree, head: &dyn Tree) {
    let (base_path, head_path) = (file.base_path().to_owned(), file.path.clone());
    for name in file.old_path.clone().iter().chain([&head_path]).filter(|name| holder(name).is_some()) {
        // Only the whole file shows that a hunk begins among secrets.
        mask_as_in(file, name, &whole(base, &base_path), |line| line.old);
        mask_as_in(file, name, &whole(head, &head_path), |line| line.new);
        // A patch may fit neither tree.
        for hunk in &mut file.hunks {
            let text = Vec::from_iter(hunk.lines.iter().map(|line| line.text.as_str())).join("\n");
            for (line, masked) in hunk.lines.iter_mut().zip(mask(name, &text).split('\n')) {
                masked.clone_into(&mut line.text);
            }
        }
    }
}

/// Whether a file has secrets that only an earlier line shows to be such.
pub fn has_blocks(path: &str, text: &str) -> bool {
    let opens = |block: &Block| text.lines().any(|line| block.opens.regex().is_match(line.trim_end()));
    matches!(holder(path), Some(Holder::Configuration(_))) && blocks_of(text).into_iter().any(opens)
}

fn holder(path: &str) -> Option<Holder> {
    let path = path.to_lowercase();
    let fits = |files: &Pattern| files.regex().is_match(&path);
    let entries = PATTERNS.values.iter().filter(|values| fits(&values.files));
    let finders: Vec<&Pattern> = entries.flat_map(|values| &values.patterns).collect();
    if fits(&PATTERNS.exempt_files) {
        None
    } else if fits(&PATTERNS.key_files) {
        Some(Holder::Key)
    } else if fits(&PATTERNS.environment_files) && !path.ends_with(".sh") {
        Some(Holder::Environment)
    } else {
        (!finders.is_empty()).then_some(Holder::Configuration(finders))
    }
}

fn whole(tree: &dyn Tree, path: &str) -> String {
    tree.read(path).map(|bytes| text::decode(&bytes)).unwrap_or_default()
}

/// Gives each line of the hunks what it becomes when the whole of `text` is masked.
fn mask_as_in(file: &mut FileChange, name: &str, text: &str, number: fn(&DiffLine) -> Option<u32>) {
    let masked = mask(name, text);
    let pairs: Vec<(&str, &str)> = text.lines().zip(masked.lines()).collect();
    for line in file.hunks.iter_mut().flat_map(|hunk| &mut hunk.lines) {
        if let Some(&(plain, masked)) = number(line).and_then(|number| pairs.get((number as usize).checked_sub(1)?))
            && plain != masked
            && plain.trim_end() == line.text.trim_end()
        {
            line.text = masked.into();
        }
    }
}

fn mask_environment(text: &str) -> Cow<'_, str> {
    let mut open_quote = None;
    by_line(text, |line| {
        if let Some(quote) = open_quote {
            open_quote = open_quote.filter(|_| !line.contains(quote));
            return MASK.into();
        }
        let is_comment = line.trim_start().starts_with('#');
        let Some((name, value)) = line.split_once('=') else {
            // Any other line but a comment goes on with a value.
            return if line.is_empty() || is_comment { line.into() } else { MASK.into() };
        };
        let bare = value.trim_start();
        open_quote = ['"', '\''].into_iter().find(|&quote| bare.starts_with(quote) && bare.matches(quote).count() == 1);
        open_quote = open_quote.filter(|_| !is_comment);
        if is_harmless(bare) { line.into() } else { format!("{name}={}{MASK}", &value[..value.len() - bare.len()]) }
    })
}

fn mask_configuration<'a>(text: &'a str, finders: &[&Pattern]) -> Cow<'a, str> {
    let blocks = blocks_of(text);
    // The blocks that the line is in, each with the indentation of the line that opened it.
    let mut open: Vec<(usize, &Block)> = Vec::new();
    by_line(text, |line| {
        let indent = line.len() - line.trim_start().len();
        open.retain(|(opened_at, block)| block.next_line || line.is_empty() || indent > *opened_at);
        let finders = open.iter().map(|(_, block)| &block.value).chain(finders.iter().copied());
        let masked = finders.fold(line.to_owned(), |line, finder| mask_values(&line, finder.regex()));
        open.retain(|(_, block)| !block.next_line);
        open.extend(blocks.iter().filter(|block| block.opens.regex().is_match(line)).map(|&block| (indent, block)));
        masked
    })
}

fn blocks_of(text: &str) -> Vec<&'static Block> {
    PATTERNS
        .blocks
        .iter()
        .filter(|block| block.needs.as_ref().is_none_or(|needs| needs.regex().is_match(text)))
        .collect()
}

/// `rewrite` gets each line without the space that ends it.
fn by_line<'a>(text: &str, mut rewrite: impl FnMut(&str) -> String) -> Cow<'a, str> {
    let lines = text.split_inclusive('\n').map(|whole| rewrite(whole.trim_end()) + &whole[whole.trim_end().len()..]);
    lines.collect::<String>().into()
}

/// Spares most files the patterns, and most runs their compilation. A manifest's authors and keywords do not count.
fn may_hold_one(text: &str) -> bool {
    let text = text.to_ascii_lowercase().replace("keyword", "").replace("authors", "");
    let words = ["pass", "pw", "secret", "token", "key", "credential", "auth", "export", "curl", "mysql", "mariadb"];
    words.iter().any(|word| text.contains(word)) || text.lines().any(|line| line.contains("://") && line.contains('@'))
}

/// The first group that a match fills is its value.
fn mask_values(line: &str, finder: &Regex) -> String {
    let (mut masked, mut done) = (String::new(), 0);
    for value in finder.captures_iter(line).filter_map(|found| found.iter().skip(1).flatten().next()) {
        let is_masked = MASK.contains(value.as_str()) && line.contains(MASK);
        if !is_masked && !is_harmless(value.as_str()) {
            masked.extend([&line[done..value.start()], MASK]);
            done = value.end();
        }
    }
    masked + &line[done..]
}

fn is_harmless(value: &str) -> bool {
    PATTERNS.harmless.regex().is_match(value)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_are_masked_by_where_they_stand() {
        // `§` stands for the secret.
        let table = [
            (".env.production", "# Production\nDB_HOST=§\r\nexport A=§\n# OLD=§\n§\n"),
            ("deploy/server.KEY", "§\n"),
            (".pgpass", "§"),
            ("app.properties", "db.user=app\ndb.password=§\nPGPASSWORD = §"),
            ("a.yml", "user: app\nsmtp_pass: §\napiKey: '§'\n- POSTGRES_PASSWORD=§\nurl: pg://app:§@db/x\n"),
            ("a.yml", "password: |\n  §\n\n  §\nuser: app\n"),
            ("a.yml", "- name: DB_PASSWORD\n  value: §\n- name: HOST\n  value: db\nstringData:\n  user: §\n"),
            ("a.yml", "password: ${DB_PASSWORD:-§}\n"),
            ("a.json", r#"{"user": "app", "clientSecret": "§", "db": "Server=x;Password=§;Pool=1"}"#),
            ("web.config", r#"<password>§</password><add key="SmtpPassword" value="§"/><db password="§" user="app"/>"#),
            ("Dockerfile", "ENV ADMIN_PASSWORD=§\n"),
            (".netrc", "§"),
            (
                "bin/deploy",
                "export DB_PASSWORD=§\nmysql -u app -p§ db\ncurl -u admin:§ -H 'Authorization: Bearer §' x\nrun --password § x\n",
            ),
            (".kube/config", "    client-key-data: §\n    password: §\n"),
            ("database.yml.erb", "password: §\nenv: [{name: DB_PASSWORD, value: §}]\n"),
            ("secrets/db_password.txt", "§\n"),
            ("main.tf", "variable \"db_password\" {\n  type = string\n  default = \"§\"\n}\nadmin_pw = \"§\"\n"),
            ("a.plist", "<key>Password</key>\n<string>§</string>\n<key>User</key>\n<string>app</string>\n"),
            (
                "services/translation/config.yml",
                "DB_PASSWORD_PROD: §\ndb_password2: §\npassword:\n  §\nx: {token: §, a: 1}\n",
            ),
            ("messages-service.properties", "mq.password=§\n"),
            ("Dockerfile", "ENV DB_PASSWORD §\n"),
            ("redis.conf", "port 6379\nrequirepass §\n"),
            ("Makefile", "DB_PASSWORD ?= §\n"),
            ("env.production", "A=§\n"),
            (".envrc", "export A=§\nrm -rf \"$HOME/cache\"\n"),
            ("deploy.sh", "PGPASSWORD=§ psql -c 'DROP TABLE x'\n"),
            (".npmrc", "//npm.example/:_authToken=§\n"),
            (".docker/config.json", r#"{"auths": {"a": {"auth": "§"}}}"#),
        ];
        for (path, template) in table {
            let masked = mask(path, &template.replace('§', "purple-teapot!")).into_owned();
            assert_eq!(masked, template.replace('§', MASK), "{path}");
            assert_eq!(mask(path, &masked), masked, "{path}");
        }
    }

    #[test]
    fn a_value_is_masked_to_its_end() {
        let table = [
            (".env", "A=\"one\nteapot==\nteapot\"\nB=true\n", "A=§\n§\n§\nB=true\n"),
            ("a.properties", "password=two teapots; more\n", "password=§\n"),
            ("a.yml", "data:\n  user: dGVhcG90\nkind: Secret\n", "data:\n  user: §\nkind: Secret\n"),
            ("a.yml", "passwords: [one, two]\n", "passwords: [§]\n"),
        ];
        for (path, text, expected) in table {
            assert_eq!(mask(path, text), expected.replace('§', MASK));
        }
    }

    #[test]
    fn references_rights_and_wording_stay() {
        let table = [
            (
                "ci.yml",
                "token: ${{ secrets.X }}\nid-token: write\npersist-credentials: false\npassword: $PW\nsecretName: db\npassword:\n",
            ),
            (
                "a.yml",
                "bypass: cache\nmax_tokens: 5\npassword_file: /run/pw\n- name: DB_PASSWORD\n  valueFrom:\n    secretKeyRef:\n      key: pw\n",
            ),
            ("package.json", r#"{"jsonwebtoken": "9", "csrf-token": "^1.2.0", "secret": {"a": 1}}"#),
            ("locales/en.json", r#"{"password": "Your password"}"#),
            (".env.example", "DB_PASSWORD=\nURL=${OTHER}\n"),
            ("src/env.rs", "let password = read();"),
            (".env.js", "module.exports = read();"),
            ("deploy.sh", "PGPASSWORD=$PW psql\nTOKEN=$(cat a | b); run\necho Missing token: none given && exit 0\n"),
            ("ci.yml", "- name: get-token\n  run: echo Missing token: a && exit 0\n  uses: a/b@v1\n"),
            ("action.yml", "token:\n  description: For the API\ndata:\n  mode: fast\n"),
        ];
        for (path, text) in table {
            assert_eq!(mask(path, text), text);
        }
    }
}
