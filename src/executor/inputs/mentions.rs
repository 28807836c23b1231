//! The names of files in a command's arguments and in the text of scripts.

use std::path::Path;

use itertools::Itertools;

const SHELL_SCRIPTS: [&str; 3] = ["bash", "sh", "zsh"];
const SCRIPTS: [&str; 21] = [
    "awk", "c", "cpp", "do", "go", "ipynb", "jar", "java", "jl", "js", "lua", "m", "mjs", "php", "pl", "py", "r", "rb",
    "rs", "sql", "ts",
];
const TABLES_AND_SETTINGS: [&str; 15] = [
    "arff", "csv", "feather", "npy", "npz", "parquet", "tsv", "xlsx", "cfg", "conf", "gin", "ini", "toml", "yaml",
    "yml",
];
/// Words in a file's name, or in the flag before it, that mark what a trial leaves behind.
const PRODUCT_WORDS: [&str; 10] =
    ["best", "cache", "checkpoint", "ckpt", "last", "latest", "log", "out", "output", "save"];
/// Flags, without their dashes, whose value is a file to write.
const OUTPUT_FLAGS: [&str; 7] = ["log", "logfile", "o", "out", "outfile", "output", "outputfile"];
/// Signs that a line of a script writes the file that it names.
const WRITING: [&str; 9] = [".to_", "save", "dump", "write", "'w'", "\"w\"", "'a'", "\"a\"", "> "];

/// How likely a file is to be read and not written, from least to most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Role {
    /// Named like a log or a checkpoint, which trials may write only now and then.
    Product,
    Data,
    Script,
}

pub type Mention = (String, Role);

/// Every part of an argument that may be a path: the whole, a flag's value, and the words of a line for a shell.
pub fn in_argument(previous: &str, argument: &str) -> Vec<Mention> {
    let line = format!("{previous} {argument}");
    let value = argument.split_once('=').map(|(_, value)| value);
    let names = [argument].into_iter().chain(value).chain(argument.split(['\'', '"'])).chain(words(argument));
    let role = |name: &str| {
        let before = line.rsplit_once(name).map_or("", |(before, _)| before).trim_end_matches(['\'', '"']);
        role_after(before.split_whitespace().next_back().unwrap_or_default(), name)
    };
    names.unique().map(|name| (name.into(), role(name))).chain(modules_run(&line)).collect()
}

/// The scripts, tables and settings that a script names. Any other word is too likely to be no file that it reads.
pub fn in_script(name: &str, text: &str) -> Vec<Mention> {
    let extension = extension(name);
    let is_shell = extension.is_empty() || SHELL_SCRIPTS.contains(&extension.as_str());
    let mut mentions = Vec::new();
    for line in code_lines(text) {
        let quoted = line.split(['\'', '"']).skip(1).step_by(2);
        let writes = WRITING.iter().any(|sign| line.contains(sign));
        for name in quoted.chain(words(line).filter(|_| is_shell)) {
            let role = known_role(name).map(|role| if writes && role == Role::Data { Role::Product } else { role });
            mentions.extend(role.map(|role| (name.into(), role)));
        }
        mentions.extend(modules_run(line).filter(|_| is_shell));
    }
    mentions
}

/// The files that the imports of a Python script would read, relative to a folder on its search path.
pub fn imports(name: &str, text: &str) -> Vec<String> {
    let first_words = |list: &str| -> Vec<String> {
        list.split([',', '(', ')']).filter_map(|item| item.split_whitespace().next()).map(String::from).collect()
    };
    let modules = |line: &str| match line.strip_prefix("from ").and_then(|rest| rest.split_once(" import ")) {
        Some((package, names)) => {
            let members = first_words(names).into_iter().map(|name| format!("{package}.{name}"));
            members.chain([package.into()]).collect()
        }
        None => first_words(line.strip_prefix("import ").unwrap_or_default()),
    };
    let mut files = Vec::new();
    for module in code_lines(text).filter(|_| extension(name) == "py").flat_map(modules) {
        let parts = module.trim().split('.').filter(|part| !part.is_empty()).collect_vec();
        for path in (1..=parts.len()).map(|depth| parts[..depth].join("/")) {
            files.extend([format!("{path}.py"), format!("{path}/__init__.py")]);
        }
    }
    files
}

/// The files that `python -m package.module` may run.
fn modules_run(line: &str) -> impl Iterator<Item = Mention> {
    let modules = words(line).tuple_windows().filter(|(flag, _)| *flag == "-m").map(|(_, name)| name.replace('.', "/"));
    modules.flat_map(|module| [".py", "/__main__.py"].map(|end| (format!("{module}{end}"), Role::Script)))
}

fn code_lines(text: &str) -> impl Iterator<Item = &str> {
    let lines = text.lines().map(str::trim).filter(|line| !line.starts_with('#') && !line.starts_with("//"));
    lines.map(|line| line.split_once(" # ").map_or(line, |(code, _)| code))
}

fn words(line: &str) -> impl Iterator<Item = &str> {
    line.split(|letter: char| letter.is_whitespace() || "=,;:&|<>()'\"`".contains(letter))
        .filter(|word| !word.is_empty())
}

fn extension(name: &str) -> String {
    Path::new(name).extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

fn known_role(name: &str) -> Option<Role> {
    match extension(name).as_str() {
        known if SCRIPTS.contains(&known) || SHELL_SCRIPTS.contains(&known) => Some(Role::Script),
        known => TABLES_AND_SETTINGS.contains(&known).then_some(Role::Data),
    }
}

/// A table may be called anything, so only a `flag` that leaves no doubt makes it a product.
fn role_after(flag: &str, name: &str) -> Role {
    let has_word = |text: &str| {
        text.to_lowercase().split(|letter: char| !letter.is_alphabetic()).any(|word| PRODUCT_WORDS.contains(&word))
    };
    let is_flag = flag.starts_with('-') || flag.ends_with('=');
    let is_output_flag = is_flag && OUTPUT_FLAGS.contains(&flag.replace(['-', '_', '='], "").as_str());
    match known_role(name) {
        Some(Role::Script) => Role::Script,
        _ if flag.ends_with('>') || is_output_flag => Role::Product,
        None if (is_flag && has_word(flag)) || has_word(name.rsplit('/').next().unwrap_or(name)) => Role::Product,
        _ => Role::Data,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_s_name_and_flag_give_its_role() {
        for (previous, argument, name, role) in [
            ("python", "train.py", "train.py", Role::Script),
            ("-m", "lab.train", "lab/train.py", Role::Script),
            ("--data", "rows.bin", "rows.bin", Role::Data),
            ("--no-cache", "last_year.csv", "last_year.csv", Role::Data),
            ("train.log", "rows.bin", "rows.bin", Role::Data),
            ("x", "--save-to=net.pt", "net.pt", Role::Product),
            ("--held-out", "rows.csv", "rows.csv", Role::Data),
            ("x", "--output-file=rows.csv", "rows.csv", Role::Product),
            ("x", "runs/best.pt", "runs/best.pt", Role::Product),
            ("-c", "train < rows.txt >> 'my notes'", "my notes", Role::Product),
            ("-c", "train < rows.txt >> 'my notes'", "rows.txt", Role::Data),
        ] {
            assert!(in_argument(previous, argument).contains(&(name.into(), role)), "{previous} {argument}");
        }
    }

    #[test]
    fn a_script_names_only_what_its_code_quotes() {
        let text =
            "'''See plot.py.'''\n# read('old.csv')\nx = read('my rows.csv', 'r')  # or 'b.csv'\nx.to_csv(\"y.csv\")";
        assert_eq!(in_script("a.py", text), [("my rows.csv".into(), Role::Data), ("y.csv".into(), Role::Product)]);
    }
}
