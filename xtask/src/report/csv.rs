//! The gradebook: a row a sheet, with each exercise's status and its cases passed.

use super::Sheet;

const MONTHS: [&str; 16] = [
    "jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec", "ene",
    "abr", "ago", "dic",
];

pub fn header(sheet: &Sheet) -> String {
    let mut row = String::from("submission,passed,total,cases_passed,cases_total");
    for verdict in &sheet.verdicts {
        let (id, cases) = (verdict.exercise.id(), verdict.cases.len());
        row += &format!(",{id}_status,{id}_cases_of_{cases}");
    }
    row
}

pub fn row(sheet: &Sheet) -> String {
    let mut row = format!(
        "{},{},{},{},{}",
        text_cell(sheet.submission.as_deref().unwrap_or("exercises")),
        sheet.passed(),
        sheet.verdicts.len(),
        sheet.cases_passed(),
        sheet.cases_total(),
    );
    for verdict in &sheet.verdicts {
        row += &format!(",{},{}", verdict.status.code(), verdict.cases_passed());
    }
    row
}

/// Quotes do not stop a spreadsheet from reading `=1+1`, `007` or `may-5` as a formula, a number
/// or a date. An apostrophe in front does.
fn text_cell(name: &str) -> String {
    let lower = name.to_lowercase();
    let is_truth = ["true", "false", "verdadero", "falso"].contains(&lower.as_str());
    let is_date = MONTHS.iter().any(|month| lower.starts_with(month))
        && lower.ends_with(|c: char| c.is_ascii_digit());
    let is_plain = name.starts_with(char::is_alphabetic) && !is_truth && !is_date;
    let guard = if is_plain { "" } else { "'" };
    let name = crate::terminal::plain(name).replace('"', "\"\"");
    format!("\"{guard}{name}\"")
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
