//! The command line. It is parsed with lexopt, not clap, which would double the wait for the first
//! verdict and speaks only English.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail, ensure};
use lexopt::{Arg, Parser, ValueExt};

use crate::course::nearest;
use crate::grade::{self, Format};
use crate::language::{Language, t};
use crate::terminal::plain;

const COMMANDS: [&str; 15] = [
    "grade", "watch", "review", "list", "hint", "solution", "reset", "lang", "student", "check",
    "sync", "stamp", "book", "bench", "help",
];

pub enum Command {
    Status,
    Grade(grade::Options),
    Watch(Vec<String>),
    Review(Vec<String>),
    List(Vec<String>),
    Hint(Vec<String>),
    Solution { ids: Vec<String>, anyway: bool },
    Reset(Vec<String>),
    Lang(Option<Language>),
    Student(PathBuf),
    Check(Vec<String>),
    Sync { starters: Vec<String> },
    Stamp(Vec<String>),
    Book,
    Bench(Vec<String>),
}

pub fn help() -> &'static str {
    match Language::current() {
        Language::English => include_str!("../assets/help.txt"),
        Language::Spanish => include_str!("../assets/help.es.txt"),
    }
}

/// `None` asks for the help.
pub fn parse() -> Result<Option<Command>> {
    let asks_for_help = |argument: std::ffi::OsString| argument == "-h" || argument == "--help";
    if std::env::args_os().any(asks_for_help) {
        return Ok(None);
    }
    let mut parser = Parser::from_env();
    let name = match parser.next()? {
        None => return Ok(Some(Command::Status)),
        Some(Arg::Value(name)) => name.string()?,
        Some(other) => return Err(unexpected(&other)),
    };
    let parser = &mut parser;
    Ok(Some(match name.as_str() {
        "help" => return Ok(None),
        "grade" => Command::Grade(grade_options(parser)?),
        "watch" => Command::Watch(words(parser)?),
        "review" => Command::Review(words(parser)?),
        "list" => Command::List(words(parser)?),
        "hint" => Command::Hint(words(parser)?),
        "solution" => {
            let (ids, anyway) = words_and_flag(parser, Some("anyway"))?;
            let ids = at_least_one(ids, "solution 05a")?;
            Command::Solution { ids, anyway }
        }
        "reset" => Command::Reset(at_least_one(words(parser)?, "reset 05a")?),
        "lang" => match words(parser)?.as_slice() {
            [] => Command::Lang(None),
            [tag] => Command::Lang(Some(Language::named(tag)?)),
            _ => return Err(usage("lang es")),
        },
        "student" => match words(parser)?.as_slice() {
            [folder] if !folder.is_empty() => Command::Student(folder.into()),
            _ => return Err(usage("student ../reservo-class")),
        },
        "check" => Command::Check(words(parser)?),
        "sync" => match words_and_flag(parser, Some("starters"))? {
            (starters, flag) if starters.is_empty() != flag => Command::Sync { starters },
            _ => return Err(usage("sync --starters 05a")),
        },
        "stamp" => Command::Stamp(at_least_one(words(parser)?, "stamp 05 readme")?),
        "book" if words(parser)?.is_empty() => Command::Book,
        "book" => return Err(usage("book")),
        "bench" => Command::Bench(words(parser)?),
        _ => {
            let name = plain(&name);
            let nearest = intended_by(&name);
            bail!(t!(
                "there is no command `{name}`; the nearest is `{nearest}`, and `cargo xtask help` lists them all",
                "no existe el comando `{name}`; el más parecido es `{nearest}`, y `cargo xtask help` los muestra todos"
            ));
        }
    }))
}

/// The command that whoever typed `word` most likely wants.
fn intended_by(word: &str) -> String {
    match word {
        // Habits from cargo and rustlings.
        "run" | "test" | "verify" | "check-all" => "grade".to_owned(),
        id if id.starts_with(|c: char| c.is_ascii_digit()) => format!("grade {id}"),
        _ => nearest(word, COMMANDS.into_iter()).unwrap_or("help").to_owned(),
    }
}

fn grade_options(parser: &mut Parser) -> Result<grade::Options> {
    let mut options = grade::Options::default();
    while let Some(argument) = parser.next()? {
        match argument {
            Arg::Value(id) => options.ids.push(id.string()?),
            Arg::Long("solutions") => options.solutions = true,
            Arg::Long("fresh") => options.fresh = true,
            Arg::Long("submission") => {
                let folders =
                    parser.values().map_err(|_| usage("grade --submission ../class/*"))?;
                options.submissions.extend(folders.map(PathBuf::from));
            }
            Arg::Long("format") => {
                options.format = match parser.value().unwrap_or_default().to_str() {
                    Some("text") => Format::Text,
                    Some("json") => Format::Json,
                    Some("junit") => Format::Junit,
                    Some("csv") => Format::Csv,
                    _ => bail!(t!(
                        "--format takes text, json, junit or csv",
                        "--format admite text, json, junit o csv"
                    )),
                }
            }
            Arg::Long("timeout") => {
                let seconds = parser.value().ok().and_then(|s| s.parse::<u16>().ok());
                let seconds = seconds.filter(|&seconds| seconds > 0).with_context(|| {
                    t!(
                        "--timeout takes whole seconds, from 1 to 65535",
                        "--timeout admite segundos enteros, de 1 a 65535"
                    )
                })?;
                options.time_limit = Some(Duration::from_secs(seconds.into()));
            }
            other => return Err(unexpected(&other)),
        }
    }
    ensure!(
        !options.solutions || options.submissions.is_empty(),
        t!(
            "give --solutions or --submission, not both",
            "indica --solutions o --submission, no ambas"
        )
    );
    Ok(options)
}

fn words(parser: &mut Parser) -> Result<Vec<String>> {
    Ok(words_and_flag(parser, None)?.0)
}

fn words_and_flag(parser: &mut Parser, flag: Option<&str>) -> Result<(Vec<String>, bool)> {
    let (mut words, mut is_set) = (Vec::new(), false);
    while let Some(argument) = parser.next()? {
        match argument {
            Arg::Value(word) => words.push(word.string()?),
            Arg::Long(name) if Some(name) == flag => is_set = true,
            other => return Err(unexpected(&other)),
        }
    }
    Ok((words, is_set))
}

fn at_least_one(words: Vec<String>, example: &str) -> Result<Vec<String>> {
    ensure!(!words.is_empty(), usage(example));
    Ok(words)
}

fn usage(example: &str) -> anyhow::Error {
    anyhow!(t!(
        "that command is used like this: cargo xtask {example}",
        "ese comando se usa así: cargo xtask {example}"
    ))
}

fn unexpected(argument: &Arg) -> anyhow::Error {
    let argument = plain(&match argument {
        Arg::Short(letter) => format!("-{letter}"),
        Arg::Long(name) => format!("--{name}"),
        Arg::Value(value) => value.display().to_string(),
    });
    anyhow!(t!(
        "`{argument}` has no meaning here; `cargo xtask help` lists the options",
        "`{argument}` no tiene sentido aquí; `cargo xtask help` muestra las opciones"
    ))
}
