use super::{common, worked};
use lagrangian::{Derivation, Model};

/// Names that TeX could stumble over, and formulas that are too wide in each way.
fn awkward() -> Vec<String> {
    let long = "quite".repeat(30);
    let sum = |term: &str| format!("sum(i in 1...24, {term})");
    let wide = sum("c[i]*x^i");
    let family = "coords { x }, params { c[1...24], m }, T = m/2*dot(x)^2";
    vec![
        "coords { höhe, x_a_b, Ж, ϖ, 質, Alpha, þ, ø1 }, T = höhe'^2 + x_a_b'^2 + Ж'^2 + ϖ'^2 + 質'^2 + Alpha'^2 + þ'^2 + ø1'^2, V = höhe^2".into(),
        format!("coords {{ {long} }}, params {{ m_{long} }}, T = m_{long}*dot({long})^2, V = {long}^2"),
        "coords { MASS_WWW_1, theta_12_b }, T = MASS_WWW_1'^2 + theta_12_b'^2, V = sech(MASS_WWW_1) + abs(theta_12_b)^3 + atan2(1, theta_12_b)".into(),
        "independent theta_1, L = sqrt(1 + sin(theta_1)^2*phi_2'^2)".into(),
        format!("{family}, V = sqrt({wide})"),
        format!("{family}, V = sin({wide})/({})", sum("c[i]*cos(i*x)")),
        format!("{family}, V = abs({wide}) + m^({wide})"),
        format!("{family}, V = x^2*{}", (1..=24).map(|i| format!("cosh(c{i})^2")).collect::<Vec<_>>().join("*")),
        "T = dot(x)^2, V = 7^300*x^2".into(),
        "coords { x[1...60] }, T = sum(i in 1...60, dot(x[i])^2)".into(),
    ]
}

fn derivations() -> Vec<Derivation> {
    let examples = lagrangian::examples().map(|example| Model::reader().example(example.name).unwrap());
    examples.map(|model| model.worked_solution()).chain(awkward().iter().map(|text| worked(text))).collect()
}

#[test]
fn the_latex_compiles_and_keeps_within_the_page() {
    if !common::has("LaTeX", "pdflatex --version") {
        return;
    }
    let folder = tempfile::tempdir().unwrap();
    for derivation in derivations() {
        let document = derivation.latex_document();
        std::fs::write(folder.path().join("steps.tex"), &document).unwrap();
        let log =
            common::shell(folder.path(), "pdflatex -halt-on-error -interaction=nonstopmode steps.tex; cat steps.log");
        let is_fault = |line: &&str| {
            line.starts_with('!') || ["Overfull", "Missing character", "Warning"].iter().any(|word| line.contains(word))
        };
        let faults: Vec<&str> = log.lines().filter(is_fault).collect();
        assert!(faults.is_empty() && log.contains("Output written"), "{faults:?} in\n{document:.2000}");
    }
}

#[test]
fn words_do_not_run_together() {
    assert!(worked("T = dot(x)^2/2, V = mass*g*x").latex().contains(r"g \, \mathrm{mass}"));
}

#[test]
fn only_the_steps_make_a_whole_document() {
    let latex = |more: &[&str]| {
        common::text(&common::lagrange(&common::root(), &[&["derive", "bead", "--format", "latex"], more].concat()))
    };
    assert!(latex(&["--steps"]).starts_with("\\documentclass"));
    assert!(!latex(&[]).contains("document"));
}

#[test]
fn the_markdown_has_nothing_that_github_refuses_or_alters() {
    for text in awkward() {
        let markdown = worked(&text).markdown();
        assert!(!markdown.contains("\\operatorname") && !markdown.contains("\\resizebox"), "{markdown}");
        let without_rows = markdown.replace("\\\\\n", "");
        assert!(without_rows.split('\\').skip(1).all(|after| after.starts_with(char::is_alphabetic)), "{markdown}");
        assert!(markdown.lines().all(|line| !line.trim_start().starts_with(['+', '-', '>', '='])), "{markdown}");
    }
}
