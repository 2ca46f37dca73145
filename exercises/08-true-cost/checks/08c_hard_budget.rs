use reservo::agent::{Context, Model, ModelError, Reply, Request, RunError, ScriptedModel};
use reservo::cost::{COURSE_MODEL, Price, PriceList, Usage};
use reservo::rooms::run_reservo_agent;
use reservo::rooms::runs::{self, ScriptedRun};

use super::exercise::{HardBudget, Terms};

pub fn cases(check: &mut harness::Check) {
    check.case("a run within its budget is charged what it used", || {
        run(runs::a(), terms("0.01"), Some)
    });
    check.case("a call that might pass the limit is never made", || {
        run(runs::a(), terms("0.0025"), Some)
    });
    // Its one call reads 1 token and may write 100.
    let greeting = || ScriptedRun::new("Hola", ScriptedModel::new().say("Hola."));
    check.case("to land exactly on the limit is allowed", || {
        run(greeting(), terms("0.001503"), Some)
    });
    check.case("the first call must fit too", || run(greeting(), terms("0.001502"), Some));
    // The second call of run A reads 38 tokens, and 37 would fit.
    check.case("the worst case reads the whole history again", || {
        run(runs::a(), terms("0.001632"), Some)
    });
    check.case("a model with no price is never called", || {
        run(runs::b(), Terms { model_id: "next-model", ..terms("100") }, Some)
    });
    check.case("cached tokens are charged once, at their own rate", || {
        run(runs::b(), terms("0.01"), cached)
    });
    check.case("a reply with no usage is charged the worst case", || {
        run(runs::b(), terms("0.005"), |_| None)
    });
    check.case("usage that has no price is charged the worst case", || {
        let no_cache_rates = Price::new(Price::course().input, Price::course().output);
        let prices = PriceList::new("no cache rates").with(COURSE_MODEL, no_cache_rates);
        run(runs::b(), Terms { prices, ..terms("0.01") }, cached)
    });
    check.case("a call that fails is passed on, and not charged", || {
        run(ScriptedRun::new("Hola", ScriptedModel::new()), terms("0.01"), Some)
    });
}

fn terms(limit: &str) -> Terms {
    let limit = limit.parse().expect("the limits above are amounts");
    Terms { limit, model_id: COURSE_MODEL, max_output: 100, prices: PriceList::course() }
}

fn cached(usage: Usage) -> Option<Usage> {
    Some(Usage { input: 0, cache_read: usage.input, ..usage })
}

/// A script that counts the calls that reach it, and chooses what usage to report.
struct Provider {
    script: ScriptedModel,
    report: fn(Usage) -> Option<Usage>,
    calls: u32,
}

impl Model for Provider {
    fn reply(&mut self, request: &Request<'_>, context: &Context) -> Result<Reply, ModelError> {
        self.calls += 1;
        let reply = self.script.reply(request, context)?;
        Ok(Reply { usage: reply.usage.and_then(self.report), ..reply })
    }
}

fn run(run: ScriptedRun, terms: Terms, report: fn(Usage) -> Option<Usage>) -> String {
    let mut provider = Provider { script: run.model, report, calls: 0 };
    let mut budget = HardBudget::new(&mut provider, terms);
    let ending = match run_reservo_agent(&run.question, &mut budget) {
        Ok(_) => "completed".to_owned(),
        Err(RunError::Model(ModelError::OverBudget { spent, limit })) => {
            format!("over budget, at {spent} of {limit}")
        }
        Err(RunError::Model(ModelError::CostUnknown { model })) => format!("no price for {model}"),
        Err(RunError::Model(ModelError::ScriptEnded { .. })) => "the model's own error".to_owned(),
        Err(other) => other.to_string(),
    };
    let spent = budget.spent();
    drop(budget);
    format!("{ending}\ncalls made: {}\nspent: {spent}", provider.calls)
}
