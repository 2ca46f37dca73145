//! `reservo report` against DuckDB, on a simulated log.
//!
//! With `-- --scaling`, also on a log ten times the size, which needs 4 GB of disk.

mod common;

use std::path::Path;
use std::process::Command;
use std::time::Duration;
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use common::{Measured, reservo, verdict};

const RUNS: u64 = 130_000;

const GET_DUCKDB: &str = "this benchmark needs its peer: pip install duckdb, and set \
    DUCKDB_PYTHON if that Python is not the python3 on PATH";

/// It is given the four columns that it needs, with their types, and it times the query alone.
const QUERY: &str = r#"
import duckdb, json, sys, time
db = duckdb.connect()
db.execute("set enable_progress_bar = false")
started = time.perf_counter()
rows = db.execute("""
    select tool, count(*), count(*) filter (is_error), quantile_disc(latency_ms, 0.95)
    from read_json('%s', format = 'newline_delimited', columns = {
        event: 'VARCHAR', tool: 'VARCHAR', is_error: 'BOOLEAN', latency_ms: 'BIGINT'})
    where event = 'tool_result' group by tool""" % sys.argv[1].replace("'", "''")).fetchall()
seconds = time.perf_counter() - started
print(json.dumps({"seconds": seconds, "tools": {row[0]: row[1:] for row in rows}}))
"#;

fn main() -> Result<()> {
    let version =
        common::version(python().args(["-c", "import duckdb; print(duckdb.__version__)"]));
    let version = version.context(GET_DUCKDB)?;
    let scratch = common::scratch()?;
    let log = scratch.path().join("simulated.jsonl");
    simulate(&log, RUNS)?;
    ensure!(fs::metadata(&log)?.len() >= 300_000_000, "the log is under 300 MB: raise RUNS");

    let (ours, theirs) = common::side_by_side(|| report(&log), || duckdb(&log))?;
    let (our_answer, their_answer) = (by_tool(&ours.printed)?, &theirs.printed["tools"]);
    ensure!(our_answer == *their_answer, "the answers differ: {our_answer} and {their_answer}");
    println!("calls, errors and p95 by tool, from both: {our_answer}");
    println!("{:16}{ours}", "reservo report");
    println!("{:16}{theirs} (time of the query alone)", format!("DuckDB {version}"));
    let speed = theirs.wall.div_duration_f64(ours.wall);
    verdict(format_args!("{speed:.2} times as fast"), "2 or more", speed >= 2.0);
    let memory = ours.peak_bytes as f64 / theirs.peak_bytes as f64;
    verdict(format_args!("{memory:.2} times the memory"), "1 or less", memory <= 1.0);

    if env::args().any(|argument| argument == "--scaling") {
        scaling(&log, &ours)?;
    }
    Ok(())
}

/// Ten times the bytes in two ways: with the same runs, and with ten times as many.
fn scaling(log: &Path, small: &Measured) -> Result<()> {
    let compare = |what: &str, large: &Path| {
        let large = [report(large)?, report(large)?].into_iter().min_by_key(|run| run.wall);
        let large = large.context("there were two")?;
        let time = large.wall.div_duration_f64(small.wall);
        let memory = large.peak_bytes as f64 / small.peak_bytes as f64;
        println!("{what:16}{large}: {time:.1} times the time, {memory:.1} times the memory");
        anyhow::Ok(())
    };

    let large = log.with_file_name("large.jsonl");
    let mut copies = fs::File::create(&large)?;
    for _ in 0..10 {
        std::io::copy(&mut fs::File::open(log)?, &mut copies)?;
    }
    drop(copies);
    compare("10 × the events", &large)?;

    simulate(&large, 10 * RUNS)?;
    compare("10 × the runs", &large)
}

fn simulate(log: &Path, runs: u64) -> Result<()> {
    let mut simulate = reservo();
    simulate.args(["simulate", "--replace", "--outage", "book_room:60s..360s", "--runs"]);
    let output = simulate.arg(runs.to_string()).arg("--log").arg(log).output()?;
    ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    // Otherwise the system would be writing it out while the clock runs.
    fs::OpenOptions::new().append(true).open(log)?.sync_all()?;
    println!("a log of {runs} runs, {} MB", fs::metadata(log)?.len() / 1_000_000);
    Ok(())
}

fn report(log: &Path) -> Result<Measured> {
    Measured::of(reservo().args(["report", "--format", "json"]).arg(log))
}

fn duckdb(log: &Path) -> Result<Measured> {
    let measured = Measured::of(python().args(["-c", QUERY]).arg(log))?;
    let seconds = measured.printed["seconds"].as_f64().context("the query was not timed")?;
    Ok(Measured { wall: Duration::from_secs_f64(seconds), ..measured })
}

fn python() -> Command {
    Command::new(env::var_os("DUCKDB_PYTHON").unwrap_or_else(|| "python3".into()))
}

fn by_tool(report: &Value) -> Result<Value> {
    let tools = report["tools"].as_object().context("the report has no tools")?;
    let row = |tool: &Value| json!([tool["calls"], tool["errors"], tool["p95_ms"]]);
    Ok(tools.iter().map(|(name, tool)| (name, row(tool))).collect())
}
