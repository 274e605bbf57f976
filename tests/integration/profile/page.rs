//! `--html`, in a real browser.

use super::*;
use std::os::unix::fs::MetadataExt;

const NAME: &str = "</td><img src=x onerror=\"document.title='run'\"><script>document.title='run'</script>&amp;";

/// Clicks on headings, and leaves what it then sees as the page's whole text.
const PROBE: &str = r#"<script>
const table = document.querySelector("table");
const names = () => [...table.tBodies].map((body) => body.querySelector(".name").textContent.split(" (")[0]);
const after = (word) => ([...table.querySelectorAll("button")].find((it) => it.textContent == word).click(), names());
const seen = {
  first: names(), longest: after("total"), shortest: after("total"), calls: after("calls"),
  title: document.title, images: document.images.length, fetched: performance.getEntriesByType("resource").length,
  bars: [...document.querySelectorAll(".run .work")].filter((bar) => bar.offsetWidth > 0).length,
  advice: document.querySelector("ul").textContent,
};
document.body.textContent = "SEEN" + JSON.stringify(seen).replace(/[<>&]/g, (it) => "\\u00" + it.charCodeAt(0).toString(16)) + "SEEN";
</script>"#;

fn open(page: &Path, scratch: &Path) -> Value {
    let mut browser = common::command(common::which("chromium").expect("scripts/test installs chromium"));
    browser.args(["--headless", "--disable-gpu", "--no-first-run", "--disable-background-networking", "--dump-dom"]);
    browser.args(["--disable-component-update", "--disable-sync", "--host-resolver-rules=MAP * ~NOTFOUND"]);
    // It refuses to run as root with its sandbox.
    browser.args((fs::metadata(page).unwrap().uid() == 0).then_some("--no-sandbox"));
    let outcome = browser.arg(format!("--user-data-dir={}", scratch.join("browser").display())).arg(page).run();
    serde_json::from_str(outcome.stdout.split("SEEN").nth(1).unwrap_or_else(|| panic!("{outcome}"))).unwrap()
}

#[test]
fn the_page_sorts_its_rows_and_keeps_names_as_text() {
    let scratch = common::scratch();
    let (program, page) = (scratch.join("<i>shapes"), scratch.join("page.html"));
    fs::copy(shapes(Compiler::Gcc), &program).unwrap();
    let symbols = common::command("nm").arg(&program).run().success().stdout;
    let even = symbols.split_whitespace().find(|word| word.starts_with("even._omp_fn")).unwrap();
    common::command("objcopy").arg(format!("--redefine-sym={even}={NAME}._omp_fn.0")).arg(&program).run().success();
    profile_with(|it| it.arg("--html").arg(&page).arg(&program).args(["even", "lopsided", "resizing"]));

    let html = fs::read_to_string(&page).unwrap();
    assert!(!html.contains("<i>") && !html.contains("://"), "{html}");
    fs::write(&page, html.replace("</body>", &format!("{PROBE}</body>"))).unwrap();
    let seen = open(&page, &scratch);
    let order = |key: &str| -> Vec<&str> {
        let names = list(&seen[key]).iter().map(|name| name.as_str().unwrap());
        names.filter(|name| ["lopsided", NAME].contains(name)).collect()
    };
    assert_eq!(
        [order("first"), order("longest"), order("shortest")],
        [["lopsided", NAME], ["lopsided", NAME], [NAME, "lopsided"]]
    );
    assert_eq!((&seen["calls"][0], &seen["images"], &seen["fetched"]), (&"empty".into(), &0.into(), &0.into()));
    assert!(number(&seen["bars"]) >= 2.0 && seen["advice"].as_str().unwrap().contains("imbalanced"), "{seen}");
    assert!(seen["title"].as_str().unwrap().contains("monomp profile"), "{seen}");
}
