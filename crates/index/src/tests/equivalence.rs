//! After any series of changes, a cold, a partial and a full cache give the same answers, and list what git lists.

use std::fmt::Write;
use std::fs;

use fastrand::Rng;

use super::*;

const FOLDERS: [&str; 6] = ["", "a/", "a/b/", "a/gen/", "a.b/", "订单/"];
const FILES: [&str; 5] = ["x.py", "y.py", "x.go", "z.ts", "notes.txt"];
const WORDS: [&str; 5] = ["pay", "cart", "tax", "größe", "total"];
const RULES: [&str; 7] = ["gen/", "*.go", "!x.go", "/b", "x.*", "**/b/*.py", "*"];

fn pick<'a>(random: &mut Rng, choices: &[&'a str]) -> &'a str {
    choices[random.usize(..choices.len())]
}

fn source(random: &mut Rng, path: &str) -> String {
    let (name, callee) = (pick(random, &WORDS), pick(random, &WORDS));
    match path.rsplit('.').next() {
        _ if random.u8(..10) == 0 => format!("\0{name}"),
        Some("py") => format!("def {name}():\n    {callee}()\n"),
        Some("go") => format!("package p\nfunc {name}() {{ {callee}() }}\n"),
        _ => format!("export function {name}() {{ {callee}() }}\n"),
    }
}

/// A move or a removal that finds nothing to act on changes nothing, which is a case too.
fn change(project: &Project, random: &mut Rng) {
    let path = [pick(random, &FOLDERS), pick(random, &FILES)].concat();
    let other = [pick(random, &FOLDERS), pick(random, &FILES)].concat();
    let [folder, other_folder] = [(); 2].map(|()| pick(random, &FOLDERS[1..]));
    let rules = [pick(random, &RULES), pick(random, &RULES)].join("\n");
    match random.u8(..17) {
        0 | 1 => drop(fs::remove_file(project.path(&path))),
        2 | 3 => drop(fs::rename(project.path(&path), project.path(&other))),
        4 => drop(fs::rename(project.path(folder), project.path(other_folder))),
        5 => drop(fs::remove_dir_all(project.path(folder))),
        6 => project.write(&[folder, ".gitignore"].concat(), rules),
        7 => project.write(".git/info/exclude", pick(random, &RULES[..6])),
        8 if project.path(&path).exists() => drop(project.git(&format!("add -f {path}"))),
        9 => drop(project.git(&format!("rm -q -r -f --cached --ignore-unmatch {folder}"))),
        10 => drop(fs::hard_link(project.path(&path), project.path(&other))),
        _ => project.write(&path, source(random, &path)),
    }
}

fn describe(snapshot: &Snapshot) -> String {
    let mut description = String::new();
    for file in snapshot.files() {
        let (text, facts) = (snapshot.text(file), snapshot.facts(file).bytes());
        let facts = xxhash_rust::xxh3::xxh3_64(facts);
        writeln!(description, "{file:?} {} {:?} {text:?} {facts}", snapshot.path(file), snapshot.kind(file)).unwrap();
    }
    for word in WORDS {
        let holding = snapshot.files().filter(|&file| crate::word_offsets(snapshot.text(file), word).next().is_some());
        assert_eq!(snapshot.files_with_word(word), holding.collect::<Vec<_>>());
        let defines = |file: &FileId| {
            let facts = snapshot.facts(*file);
            facts.symbols().iter().any(|&symbol| facts.def_name(symbol) == word)
        };
        let defining: Vec<_> = snapshot.files_defining(word).into_iter().filter(defines).collect();
        assert_eq!(defining, snapshot.files().filter(defines).collect::<Vec<_>>());
    }
    description
}

fn listed_by_git(project: &Project) -> String {
    let listing = project.git("ls-files -z --cached --others --exclude-standard");
    let mut paths: Vec<_> = listing.split('\0').filter(|path| project.path(path).is_file()).collect();
    paths.sort_unstable();
    paths.join(" ")
}

#[test]
fn the_state_of_the_cache_never_shows() {
    for seed in 0..4 {
        let (project, mut random) = (Project::new(&[]), Rng::with_seed(seed));
        project.git("init -q");
        let server = project.server();
        for step in 0..30 {
            (0..random.u8(1..6)).for_each(|_| change(&project, &mut random));
            let cold = Workspace::open(&project.root, unstored()).unwrap().with_snapshot(describe).unwrap();
            if random.u8(..4) == 0 {
                project.index();
            }
            assert_eq!(server.with_snapshot(describe).unwrap(), cold, "seed {seed}, step {step}");
            assert_eq!(project.listed(), listed_by_git(&project), "seed {seed}, step {step}");
            match random.u8(..4) {
                0 | 1 => project.settle(),
                2 => random.choice(project.cache_files()).into_iter().for_each(|file| fs::remove_file(file).unwrap()),
                _ => {}
            }
        }
    }
}
