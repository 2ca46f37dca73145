//! Why one exercise does not pass, told to the person who has to mend it.

use console::style;

use super::diff;
use crate::course::Course;
use crate::grader::snapshot::WRITE_SNAPSHOTS;
use crate::grader::{Case, CaseResult, Ending, Outcome, Panic, Verdict};
use crate::hints::rule_for_learner;
use crate::language::t;
use crate::terminal::{excerpt, plain, say, wrap};

/// The rows of a screen that a headline, the next steps and the keys of `watch` take.
const ROWS_AROUND_ERRORS: usize = 12;
/// The height of a screen that cannot be measured.
const USUAL_ROWS: usize = 40;
const SHORT_PRINTED_LINES: usize = 12;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Detail {
    Short,
    Whole,
}

/// The first thing that is wrong.
pub fn explain(course: &Course, verdict: &Verdict, detail: Detail) {
    let id = verdict.exercise.id();
    match &verdict.outcome {
        Outcome::Missing => advise(t!(
            "The file is missing or cannot be read. `cargo xtask reset {id}` brings back the starter.",
            "El archivo no existe o no se puede leer. `cargo xtask reset {id}` recupera el original."
        )),
        Outcome::NotUtf8 => advise(t!(
            "The file is not UTF-8, the only encoding that Rust reads. Save it again as UTF-8.",
            "El archivo no está en UTF-8, la única codificación que lee Rust. Vuelve a guardarlo como UTF-8."
        )),
        Outcome::CompileError { messages, only_in_check } => {
            compile_errors(messages, *only_in_check, detail)
        }
        Outcome::Ran(_) if verdict.snapshot_is_stale() => {
            let (check, snapshot) = (verdict.exercise.check(), verdict.exercise.snapshot());
            advise(t!(
                "The cases of {check} are not those of {snapshot}. Restore both with git or, as their author, run `{WRITE_SNAPSHOTS}`.",
                "Los casos de {check} no son los de {snapshot}. Restaura ambos con git o, si son tuyos, ejecuta `{WRITE_SNAPSHOTS}`."
            ));
        }
        Outcome::Ran(run) => match verdict.failed_case() {
            Some(case) => {
                explain_case(course, verdict, case, detail);
                if case.printed.trim().is_empty() {
                    all_printed(verdict);
                }
            }
            None => {
                advise(early_end(&run.ending));
                printed(&run.printed_before_cases, detail);
                all_printed(verdict);
            }
        },
    }
}

pub fn explain_case(course: &Course, verdict: &Verdict, case: &Case, detail: Detail) {
    let rule = rule_for_learner(course, verdict.exercise, &case.rule);
    say!("  {} {}", t!("Case:", "Caso:"), style(plain(&rule)).bold());
    match &case.result {
        CaseResult::Pass | CaseResult::NotRun => {}
        CaseResult::Wrong { actual, caught } => {
            say!("{}", diff::render(&case.expected, actual, detail));
            if let Some(panic) = caught {
                let lead =
                    t!("On the way, a panic was caught at", "Por el camino se capturó un panic en");
                show_panic(course, &lead, panic);
            }
        }
        CaseResult::Todo(panic) => {
            let lead = t!("It reached the `todo!()` at", "Llegó al `todo!()` de");
            show_panic(course, &lead, panic);
        }
        CaseResult::Panicked(panic) => {
            show_panic(course, &t!("It panicked at", "Hubo un panic en"), panic);
        }
        CaseResult::CutShort => advise(verdict.ending().map(early_end).unwrap_or_default()),
    }
    if detail == Detail::Whole && !matches!(case.result, CaseResult::Wrong { .. }) {
        say!("  {}", t!("Expected:", "Se esperaba:"));
        say!("{}", style(excerpt(&case.expected, usize::MAX)).green());
    }
    printed(&case.printed, detail);
}

/// What the learner's own code printed, in any case.
pub fn all_printed(verdict: &Verdict) {
    let all: String = verdict.cases.iter().map(|c| c.printed.as_str()).collect();
    printed(&all, Detail::Short);
}

fn advise(sentence: String) {
    say!("{}", wrap(&format!("  {sentence}")));
}

fn printed(text: &str, detail: Detail) {
    if !text.trim().is_empty() {
        let most = match detail {
            Detail::Short => SHORT_PRINTED_LINES,
            Detail::Whole => usize::MAX,
        };
        say!("  {}", t!("Your code printed:", "Tu código imprimió:"));
        say!("{}", excerpt(text, most));
    }
}

fn show_panic(course: &Course, lead: &str, panic: &Panic) {
    say!("  {lead} {}", plain(&course.clickable(&panic.location)));
    let message = match panic.message.strip_prefix("not yet implemented") {
        Some(note) => note.trim_start_matches(": "),
        None => &panic.message,
    };
    if !message.is_empty() {
        say!("{}", excerpt(message, SHORT_PRINTED_LINES));
    }
}

fn early_end(ending: &Ending) -> String {
    match ending {
        Ending::TimedOut(limit) => t!(
            "It was still running after {} s, and was stopped. Look for a loop that never ends, or a real sleep.",
            "Seguía en marcha tras {} s y se detuvo. Busca un bucle que no termina o una espera real.",
            limit.as_secs_f32()
        ),
        Ending::Flooded => t!(
            "It wrote more than 1 MiB, and was stopped. Look for output inside a loop.",
            "Escribió más de 1 MiB y se detuvo. Busca una salida dentro de un bucle."
        ),
        Ending::Exited(code) => t!(
            "The program ended (exit code {code}) before the check was done. Return a value instead of exiting.",
            "El programa terminó (código de salida {code}) antes de acabar la comprobación. Devuelve un valor en lugar de salir."
        ),
        Ending::Crashed(how) => t!(
            "The program crashed ({how}). Look for endless recursion, or a collection that grows without end.",
            "El programa se abortó ({how}). Busca una recursión infinita o una colección que crece sin fin."
        ),
        Ending::Finished => t!("It gave no result.", "No dio ningún resultado."),
    }
}

fn compile_errors(messages: &[String], only_in_check: bool, detail: Detail) {
    let most = match detail {
        Detail::Short => errors_that_fit(messages),
        Detail::Whole => usize::MAX,
    };
    for message in messages.iter().take(most) {
        match console::colors_enabled() {
            true => say!("\n{}", message.trim_end()),
            false => say!("\n{}", console::strip_ansi_codes(message).trim_end()),
        }
    }
    let rest = messages.len().saturating_sub(most);
    if rest > 0 {
        say!("\n  {}", t!("Errors not shown: {rest}.", "Errores sin mostrar: {rest}."));
    }
    if only_in_check {
        say!();
        advise(t!(
            "The check cannot call your code. Keep the starter's public names and signatures as they were.",
            "La comprobación no puede llamar a tu código. Conserva los nombres y las firmas públicas del archivo original."
        ));
    }
}

/// At least one. Later errors often follow from the first, and must not scroll it away.
fn errors_that_fit(messages: &[String]) -> usize {
    let rows = console::Term::stdout().size_checked().map_or(USUAL_ROWS, |(rows, _)| rows.into());
    let mut used = ROWS_AROUND_ERRORS;
    let fitting = messages.iter().take_while(|message| {
        used += message.lines().count();
        used <= rows
    });
    fitting.count().max(1)
}
