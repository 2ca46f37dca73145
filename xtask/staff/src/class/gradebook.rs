//! The gradebook: a row a sheet. New columns go at the end, since spreadsheets count on the others.

use xtask::grader::Verdict;
use xtask::report::{Sheet, reason};
use xtask::terminal::truncate;

const MONTHS: [&str; 16] = [
    "jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec", "ene",
    "abr", "ago", "dic",
];

/// Without a byte order mark, Excel reads the file in a legacy encoding and garbles its accents.
pub fn header(sheet: &Sheet, bom: bool) -> String {
    let mut row = String::from(if bom { "\u{feff}" } else { "" });
    row += "submission,passed,total,cases_passed,cases_total";
    for verdict in &sheet.verdicts {
        let (id, cases) = (verdict.exercise.id(), verdict.cases.len());
        row += &format!(",{id}_status,{id}_cases_of_{cases}");
    }
    for id in sheet.verdicts.iter().map(|verdict| verdict.exercise.id()) {
        row += &format!(",{id}_started,{id}_reason");
    }
    row + ",identical_to,notes"
}

pub fn row(sheet: &Sheet) -> String {
    // A score that is not known must not look like a zero.
    let score = |count: usize| if sheet.unreadable { String::new() } else { count.to_string() };
    let mut cells = vec![
        text_cell(sheet.submission.as_deref().unwrap_or("exercises")),
        score(sheet.passed()),
        sheet.verdicts.len().to_string(),
        score(sheet.cases_passed()),
        sheet.cases_total().to_string(),
    ];
    for verdict in &sheet.verdicts {
        cells.extend([verdict.status.code().to_owned(), score(verdict.cases_passed())]);
    }
    for verdict in &sheet.verdicts {
        cells.extend([score(verdict.started.into()), text_cell(&short_reason(verdict))]);
    }
    cells.extend([&sheet.identical_to, &sheet.notes].map(|list| text_cell(&list.join("; "))));
    cells.join(",")
}

/// The case that failed and how, on one line. Work that was not begun needs no reason.
fn short_reason(verdict: &Verdict) -> String {
    let reason = reason(verdict).filter(|_| verdict.started).unwrap_or_default();
    let reason = truncate(reason.lines().next().unwrap_or_default());
    match verdict.decisive().failed_case().filter(|_| verdict.started) {
        Some(case) => format!("{}: {reason}", case.rule),
        None => reason,
    }
}

/// Quotes do not stop a spreadsheet from reading `=1+1`, `007` or `may-5` as a formula, a number
/// or a date. An apostrophe in front does.
fn text_cell(text: &str) -> String {
    if text.is_empty() {
        return String::new();
    }
    let lower = text.to_lowercase();
    let is_truth = ["true", "false", "verdadero", "falso"].contains(&lower.as_str());
    let is_date = MONTHS.iter().any(|month| lower.starts_with(month))
        && lower.ends_with(|c: char| c.is_ascii_digit());
    let is_plain = text.starts_with(char::is_alphabetic) && !is_truth && !is_date;
    let guard = if is_plain { "" } else { "'" };
    let text = xtask::terminal::escape_controls(text).replace('"', "\"\"");
    format!("\"{guard}{text}\"")
}

#[cfg(test)]
mod tests {
    use super::text_cell;

    #[test]
    fn a_name_that_a_spreadsheet_would_interpret_gets_an_apostrophe() {
        for name in ["=1+1", "+34", "-x", "@a", " =1", "007", "1e5", "TRUE", "May-5"] {
            assert_eq!(text_cell(name), format!("\"'{name}\""));
        }
    }

    #[test]
    fn any_other_name_is_only_quoted() {
        assert_eq!(text_cell("Ángela, \"Maya\""), r#""Ángela, ""Maya""""#);
        assert_eq!(text_cell("marta"), "\"marta\"");
    }
}
