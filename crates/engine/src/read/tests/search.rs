//! Ranked search, and sections of Markdown.

use expect_test::expect;

use super::{Project, Request, repeated, targets};

fn project() -> Project {
    Project::new(&[
        (
            "GUIDE.md",
            "# Guide\n\n## Getting started\n\nCall `cancel_order()`, never `nothing`.\n\n## Limits\n\nNone.\n",
        ),
        ("shop/orders.py", "def cancel_order(order):\n    pass\n\ndef list_orders():\n    pass\n"),
        ("jobs/queue.py", "def cancel():\n    pass\n\ndef cancel_job(job):\n    \"\"\"Will cancel a job.\"\"\"\n"),
    ])
}

fn asking(query: &str, within: &[&str]) -> Request {
    Request { query: Some(query.to_owned()), ..targets(within) }
}

#[test]
fn a_clear_leader_is_sliced_and_the_rest_are_named() {
    expect![[r#"
        ### shop/orders.py#cancel_order function 1-2
        1: def cancel_order(order):
        2:     pass

        ### Other matches
        shop/orders.py#list_orders
        jobs/queue.py#cancel_job
        GUIDE.md#Getting started
        jobs/queue.py#cancel
    "#]]
    .assert_eq(&project().text(asking("取消订单", &[])));
}

#[test]
fn an_exact_name_comes_first_and_top_k_sets_the_count() {
    let answer = project().json(Request { top_k: Some(2), ..asking("cancel", &[]) });
    let names: Vec<_> = answer["symbols"].as_array().unwrap().iter().map(|symbol| &symbol["name"]).collect();
    assert_eq!(names, ["cancel", "cancel_job"]);
}

#[test]
fn targets_narrow_any_search() {
    let (project, within) = (project(), ["shop/*.py"]);
    let replies = [asking("cancel", &within), asking("/cancel/", &within), asking("cancel", &["cancel_job"])];
    expect![[r#"
        ### shop/orders.py#cancel_order function 1-2
        1: def cancel_order(order):
        2:     pass
        ### /cancel/ is on 1 line in 1 file
        shop/orders.py
         1 cancel_order: def cancel_order(order):
        ERR a search is narrowed by a file, a folder or a glob, not by cancel_job
    "#]]
    .assert_eq(&replies.map(|request| project.text(request)).concat());
}

#[test]
fn a_section_is_read_by_its_heading_or_link_with_the_code_it_names() {
    let project = project();
    assert_eq!(
        project.text(targets(&["GUIDE.md#getting-started"])),
        project.text(targets(&["GUIDE.md#Getting started"]))
    );
    project.check(
        &["GUIDE.md#Getting started", "cancel_order"],
        expect![[r#"
        ### GUIDE.md#Getting started section 3-5
        3: ## Getting started
        4:
        5: Call `cancel_order()`, never `nothing`.
        Names: shop/orders.py#cancel_order

        ### shop/orders.py#cancel_order function 1-2
        1: def cancel_order(order):
        2:     pass
        Uses: 0 resolved, 0 possible, 1 mention
        Mentions (comments, strings, other text):
        GUIDE.md
         5 Getting started: Call `cancel_order()`, never `nothing`.
    "#]],
    );
    expect![[r#"
        ### GUIDE.md 9 lines
        Skeleton; read FILE#name or FILE:lines for bodies
        1 Guide
        3   Getting started
        7   Limits
    "#]]
    .assert_eq(&project.text(Request { skeleton: true, ..targets(&["GUIDE.md"]) }));
}

#[test]
fn a_name_or_a_path_in_a_query_is_read_as_a_target() {
    let project = project();
    for (query, target) in [("def cancel_job", "cancel_job"), ("`cancel()`", "cancel"), ("queue.py", "jobs/queue.py")] {
        assert_eq!(project.text(asking(query, &[])), project.text(targets(&[target])), "{query}");
    }
}

#[test]
fn code_and_messages_are_found_word_for_word_and_a_guess_says_so() {
    let project = Project::new(&[
        ("jobs.py", "def stop():\n    if env('JOB_LIMIT'):\n        fail('too many jobs')\n"),
        (".env.example", "JOB_LIMIT=3\nJOB_LIMITS=4\n"),
    ]);
    let replies = ["JOB_LIMIT", "too many jobs", "stop_everything"].map(|query| project.text(asking(query, &[])));
    expect![[r#"
        ### JOB_LIMIT is on 2 lines in 2 files
        jobs.py
         2 stop: if env('JOB_LIMIT'):
        .env.example
         1: JOB_LIMIT=3

        ### Other matches
        jobs.py#stop
        ---
        ### too many jobs is on 1 line in 1 file
        jobs.py
         3 stop: fail('too many jobs')

        ### jobs.py#stop function 1-3
        1: def stop():
        2:     if env('JOB_LIMIT'):
        3:         fail('too many jobs')
        ---
        No symbol or line has `stop_everything`; these share some of its words

        ### jobs.py#stop function 1-3
        1: def stop():
        2:     if env('JOB_LIMIT'):
        3:         fail('too many jobs')
    "#]]
    .assert_eq(&replies.join("---\n"));
}

#[test]
fn a_byte_order_mark_does_not_hide_the_first_line_from_a_pattern() {
    let [clean, saved] = ["import a\n", "\u{feff}import a\r\n"]
        .map(|text| Project::new(&[("b.py", text)]).text(asking("/^import a$/", &[])));
    assert_eq!(saved, clean);
    assert!(clean.contains(" 1: import a"), "{clean}");
}

#[test]
fn many_hits_stay_within_the_budget() {
    let project = Project::new(&[("a.py", &repeated(300, |number| format!("def cancel_{number}():\n    pass\n")))]);
    let reply = project.text(Request { top_k: Some(300), budget: Some(400), offset: 1, ..asking("cancel", &[]) });
    assert!(reply.len() < 1500 && reply.contains("    pass") && reply.contains("a larger budget lists"), "{reply}");
}

#[test]
fn the_habits_of_grep_carry_over() {
    let project = project();
    let expected = project.text(asking("/def .*cancel/", &["shop"]));
    assert_eq!(project.text(asking("def .*cancel", &["!jobs"])), expected);
    assert!(expected.starts_with("### /def .*cancel/ is on 1 line in 1 file"), "{expected}");
}

#[test]
fn a_word_that_only_a_path_has_is_found() {
    let project = Project::new(&[("结算服务.py", "def run(): pass\n"), ("other.py", "def run(): pass\n")]);
    let text = project.text(Request { query: Some("结算".to_owned()), ..Request::default() });
    assert!(text.contains("结算服务.py") && !text.contains("other.py"), "{text}");
}
