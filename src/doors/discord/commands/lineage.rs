//! `/pedigree` and `/kinship`.

use super::Context;
use crate::app::Result;
use crate::app::plans::files::SCREEN_PEDIGREE_DEPTH;
use crate::domain::planner::percent;
use crate::domain::stable::Animal;
use crate::doors::discord::arguments::Arguments;
use crate::doors::discord::labels;
use crate::doors::discord::reply::Reply;

const NAMED_ANCESTORS: usize = 10;

pub async fn pedigree(context: &Context<'_>, arguments: &Arguments) -> Result<Reply> {
    let animal = context.animal(&context.stable().await?, arguments.text("monster")).await?;
    let generations = arguments.number("generations").unwrap_or(SCREEN_PEDIGREE_DEPTH);
    let picture = context.session.plans().pedigree_picture(&animal, generations).await?;
    let parents = context.session.animals().with_ids(&Vec::from_iter(animal.parents.known())).await?;

    let mut reply = Reply::new(format!("Pedigree of {animal}"));
    reply.line(labels::details(&animal));
    for (role, id) in ["Sire", "Dam"].into_iter().zip(animal.parents.both()) {
        let parent = parents.iter().find(|parent| Some(parent.id) == id);
        reply.entry(role, parent.map_or("unknown".into(), Animal::to_string));
    }
    reply.entry("Inbreeding", percent(animal.inbreeding));
    reply.picture = Some(("pedigree", picture));
    Ok(reply)
}

pub async fn kinship(context: &Context<'_>, arguments: &Arguments) -> Result<Reply> {
    let stable = context.stable().await?;
    let first = context.animal(&stable, arguments.text("first")).await?;
    let second = context.animal(&stable, arguments.text("second")).await?;
    let kinship = context.session.pedigrees().kinship([&first, &second]).await?;
    let contributions = context.session.pedigrees().contributions([&first, &second]).await?;
    let nearest = &kinship.common_ancestors[..kinship.common_ancestors.len().min(NAMED_ANCESTORS)];
    let mut ancestors = context.session.animals().with_ids(nearest).await?;
    ancestors.sort_by_key(|ancestor| nearest.iter().position(|&id| id == ancestor.id));

    let mut reply = Reply::new(format!("{first} and {second}"));
    reply.entry("Relationship", &kinship.relationship);
    reply.entry(
        "Kinship",
        format!("{}, which is the inbreeding of a child of theirs", percent(kinship.coefficient)),
    );
    reply.heading("Common ancestors, nearest first");
    reply.animals(&ancestors);
    let unnamed = kinship.common_ancestors.len() - nearest.len();
    reply.lines((unnamed > 0).then(|| format!("and {unnamed} more")));
    let largest = &contributions[..contributions.len().min(NAMED_ANCESTORS)];
    let adding = context
        .session
        .animals()
        .with_ids(&Vec::from_iter(largest.iter().map(|share| share.ancestor)))
        .await?;
    reply.heading("Who adds the most");
    reply.lines(largest.iter().filter_map(|share| {
        let ancestor = adding.iter().find(|animal| animal.id == share.ancestor)?;
        Some(format!("{ancestor}: {}", percent(share.inbreeding)))
    }));
    Ok(reply)
}
