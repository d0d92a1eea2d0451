//! `/check`.

use super::Context;
use crate::app::plans::files::{NoPicture, UnreadableLines, plan_file_picture};
use crate::app::{Code, Error, Result};
use crate::domain::formats::text::{self, Encoding};
use crate::domain::names::{counted, sentence};
use crate::domain::plan_file::syntax::{self, Severity};
use crate::doors::discord::arguments::Arguments;
use crate::doors::discord::attachments;
use crate::doors::discord::reply::Reply;

const MAX_SHOWN_PROBLEMS: usize = 100;

pub async fn check(context: &Context<'_>, arguments: &Arguments) -> Result<Reply> {
    let attachment = context.interaction.data.resolved.attachments.get(arguments.text("file"));
    let attachment = attachment.ok_or_else(|| Error::user(Code::NotFound, ["file"], "attach a plan file"))?;
    let encoding = arguments.optional_text("encoding").map(str::parse::<Encoding>).transpose();
    let encoding =
        encoding.map_err(|unknown| Error::user(Code::Invalid, ["encoding"], unknown.to_string()))?;
    let bytes = attachments::download(attachment, context.settings, syntax::MAX_BYTES).await?;
    let text = text::decode(&bytes, encoding.unwrap_or_default());
    if text.contains('\0') {
        return Err(Error::user(Code::Invalid, ["file"], "a plan file is plain text, and this file is not"));
    }
    let checked = context.session.plans().check_file(&context.game.slug, &text).await?;

    let errors = checked.errors().count();
    let mut reply = Reply::new(&attachment.filename);
    let counts = [
        counted(checked.formulas.len(), "formula", "formulas"),
        counted(errors, "error", "errors"),
        counted(checked.problems.len() - errors, "warning", "warnings"),
    ];
    reply.line(sentence(&counts.join(", ")));
    match plan_file_picture(&checked, UnreadableLines::Refuse) {
        Ok(picture) => reply.picture = Some(("plan", picture)),
        Err(NoPicture::Incomplete(reason)) => reply.line(format!("There is no picture, because {reason}.")),
        Err(NoPicture::Drawing(error)) => reply.line(format!("There is no picture: {error}.")),
    }
    for (problem, line) in checked.problems_in(&text).take(MAX_SHOWN_PROBLEMS) {
        let place = problem.place;
        let word = if problem.severity == Severity::Error { "Error" } else { "Warning" };
        reply.entry(format!("{word} in line {}", place.line), sentence(&problem.message));
        if !line.is_empty() {
            reply.code(&place.excerpt(line));
        }
    }
    let unshown = checked.problems.len().saturating_sub(MAX_SHOWN_PROBLEMS);
    reply.lines((unshown > 0).then(|| format!("There are {unshown} more after these.")));
    Ok(reply)
}
