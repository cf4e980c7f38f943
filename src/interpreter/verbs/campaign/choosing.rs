//! `campaign` and `campaigns`.

use jiff::tz::TimeZone;

use crate::diagnostic::Result;
use crate::interpreter::opening::introduce;
use crate::interpreter::{Interpreter, Page, Report};
use crate::line::Request;
use crate::rulebook::Value;
use crate::state::State;
use crate::syntax::command::covered;

pub(super) fn campaign(interpreter: &mut Interpreter, request: &Request<'_>) -> Result<Report> {
    let Some(name) = covered(request.tokens) else { return interpreter.introduction() };
    request.check_is_alone()?;
    let mut campaign = interpreter.campaign.beside(name.text()).map_err(|problem| problem.at(&name))?;
    let mut state = State::new(interpreter.state.saved_seat.is_some());
    campaign.catch_up(&mut state)?;
    let report = introduce(&campaign, &state)?;
    interpreter.next_campaign = Some((campaign, state));
    Ok(report)
}

pub(super) fn campaigns(interpreter: &mut Interpreter, request: &Request<'_>) -> Result<Report> {
    request.none_left(request.tokens)?;
    let (listed, zone) = (interpreter.campaign.list()?, TimeZone::system());
    let mut page = Page::saying(if listed.is_empty() { "No campaigns are saved here." } else { "" });
    let rows = listed.iter().map(|campaign| {
        let saved = campaign.saved.map(|time| zone.to_datetime(time).strftime("saved %F %R").to_string());
        [
            format!("{}{}", campaign.name, if campaign.is_open { " (open)" } else { "" }),
            saved.unwrap_or_else(|| "empty".to_owned()),
        ]
    });
    page.grid(&[], rows);
    let names = listed.iter().map(|campaign| Value::Text(campaign.name.shared()));
    page.facts.insert("names".into(), Value::List(names.collect()));
    Ok(page.into())
}
