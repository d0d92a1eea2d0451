//! `/check`.

use super::Context;
use crate::app::{Code, Error, Result};
use crate::discord::arguments::Arguments;
use crate::discord::attachments;
use crate::discord::reply::Reply;
use crate::draw::Picture;
use crate::formats::plan_file::{self, Severity};
use crate::formats::text;
use crate::model::names::{counted, sentence};

const MAX_SHOWN_PROBLEMS: usize = 100;

pub async fn check(context: &Context<'_>, arguments: &Arguments) -> Result<Reply> {
    let attachment = context.interaction.data.resolved.attachments.get(arguments.text("file"));
    let attachment = attachment.ok_or_else(|| Error::user(Code::NotFound, ["file"], "attach a plan file"))?;
    let text =
        text::decode(&attachments::download(attachment, &context.settings.api, plan_file::MAX_BYTES).await?);
    if text.contains('\0') {
        return Err(Error::user(Code::Invalid, ["file"], "a plan file is plain text, and this file is not"));
    }
    let sheet = context.session.read_plan(&context.game.slug, &text).await?;

    let errors = sheet.errors().count();
    let mut reply = Reply::new(&attachment.filename);
    let counts = [
        counted(sheet.formulas.len(), "formula", "formulas"),
        counted(errors, "error", "errors"),
        counted(sheet.problems.len() - errors, "warning", "warnings"),
    ];
    reply.line(sentence(&counts.join(", ")));
    if let Some(reason) = sheet.obstacle_to_drawing() {
        reply.line(format!("There is no picture, because {reason}."));
    } else {
        match Picture::of_sheet(&sheet) {
            Ok(picture) => reply.picture = Some(("plan", picture)),
            Err(error) => reply.line(format!("There is no picture: {error}.")),
        }
    }
    let lines = Vec::from_iter(text.lines());
    for problem in sheet.problems.iter().take(MAX_SHOWN_PROBLEMS) {
        let (place, word) =
            (problem.place, if problem.severity == Severity::Error { "Error" } else { "Warning" });
        reply.entry(format!("{word} in line {}", place.line), sentence(&problem.message));
        if let Some(line) = place.line.checked_sub(1).and_then(|line| lines.get(line)) {
            reply.code(&place.excerpt(line));
        }
    }
    let unshown = sheet.problems.len().saturating_sub(MAX_SHOWN_PROBLEMS);
    reply.lines((unshown > 0).then(|| format!("There are {unshown} more after these.")));
    Ok(reply)
}
