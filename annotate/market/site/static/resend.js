// Sends a submission whose page was closed while the site was down, and then shows what came of it.
(async () => {
  for (const { assignment, submission, remove } of unsentStore.list().filter((kept) => kept.submission)) {
    const { reply, unrecorded } = await unsentStore.submit(assignment, submission);
    remove();
    if (reply.status !== 404) return location.assign(`/work/${assignment}${unrecorded ? "?unrecorded" : ""}`);
  }
})().catch(() => {}); // The next page tries again.
