//! CTest, in a build folder that has been configured. It runs the tests whose programs were built from a file.

use std::fs;
use std::path::{Path, PathBuf};

use graphflow_index::{ancestors, folder_of, name_of};

use super::{Invocation, Tests, operand};
use crate::affected::project::{Project, stem};
use crate::words::{any_of, quote};

const TEST_LIST: &str = "CTestTestfile.cmake";
const BUILD_FOLDER_DEPTH: usize = 3;

pub(super) fn invocation(project: &Project, tests: Tests) -> Option<Invocation> {
    let (root, path) = (project.snapshot.root(), project.path(tests.file));
    let top = ancestors(folder_of(path)).filter(|folder| project.file_in(folder, "CMakeLists.txt").is_some()).last()?;
    let build = build_folder(&root.join(top))?;
    let relative = operand(&build.strip_prefix(root.join(top)).ok()?.to_string_lossy());
    let folder = quote(if relative.is_empty() { "." } else { &relative });
    let program = format!("cmake --build {folder} && ctest --test-dir {folder} --output-on-failure");
    Some(Invocation { names: test_names(project, tests, &build), compose, ..Invocation::new(top, program, Vec::new()) })
}

fn compose(invocation: &Invocation) -> String {
    if invocation.names.is_empty() {
        return invocation.program.clone();
    }
    format!(
        "{} -R {}",
        invocation.program,
        quote(&format!("^({})$", any_of(invocation.names.iter().map(String::as_str))))
    )
}

/// The one that was configured last.
fn build_folder(top: &Path) -> Option<PathBuf> {
    let is_candidate = |entry: &ignore::DirEntry| {
        entry.depth() > 1
            || ["build", "out", "cmake-build", "_build"]
                .iter()
                .any(|start| entry.file_name().to_string_lossy().starts_with(start))
    };
    let walk = ignore::WalkBuilder::new(top)
        .standard_filters(false)
        .max_depth(Some(BUILD_FOLDER_DEPTH))
        .filter_entry(is_candidate)
        .build();
    let folders = walk.flatten().map(ignore::DirEntry::into_path).filter(|folder| folder.join(TEST_LIST).is_file());
    folders
        .filter_map(|folder| Some((fs::metadata(folder.join("CMakeCache.txt")).ok()?.modified().ok()?, folder)))
        .max()
        .map(|(_, folder)| folder)
}

/// Empty if they cannot be told, as before the first build.
fn test_names(project: &Project, tests: Tests, build: &Path) -> Vec<String> {
    let source = project.path(tests.file);
    let files: Vec<_> = ignore::WalkBuilder::new(build)
        .standard_filters(false)
        .build()
        .flatten()
        .map(ignore::DirEntry::into_path)
        .collect();
    // An object file is `CMakeFiles/TARGET.dir/PATH/SOURCE.o`.
    let objects = files.iter().filter(|file| file.file_stem().is_some_and(|object| object == name_of(source)));
    let targets: Vec<_> =
        objects.flat_map(|object| object.iter().filter_map(|part| part.to_str()?.strip_suffix(".dir"))).collect();
    let is_list = |file: &&PathBuf| file.ends_with(TEST_LIST) || file.to_string_lossy().ends_with("_tests.cmake");
    let lists: Vec<_> = files.iter().filter(is_list).filter_map(|file| fs::read_to_string(file).ok()).collect();
    let text = project.text(tests.file);
    let name = |line: &str| {
        let mut words = line
            .trim_start()
            .strip_prefix("add_test(")?
            .split_whitespace()
            .map(|word| word.trim_matches(['[', ']', '=', '"', ')']));
        let (name, program) = (words.next()?, words.next()?);
        // A test that GoogleTest's discovery listed is taken only if its suite is in this file.
        let suite = name
            .split('.')
            .next()
            .and_then(|suite| suite.split('/').next_back())
            .filter(|_| line.contains("--gtest_filter=") && name.contains('.'));
        (targets.contains(&stem(program)) && suite.is_none_or(|suite| text.contains(suite))).then(|| name.to_owned())
    };
    lists.iter().flat_map(|list| list.lines()).filter_map(name).collect()
}
