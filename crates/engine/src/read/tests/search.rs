//! Ranked search, and sections of Markdown.

use expect_test::expect;

use super::{Project, Request, targets};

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
