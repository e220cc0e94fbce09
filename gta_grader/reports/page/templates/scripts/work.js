// The deliverables, as pictures and as text.

const pictureSource = (picture) => `data:image/webp;base64,${picture.webp}`;

function thumbnail(preview, picture, caption = picture.location) {
  const name = dotted(preview.name, picture.location);
  return el(
    "button.thumbnail",
    { title: name, onclick: () => showPicture(preview, preview.pictures.indexOf(picture)) },
    el("img", { src: pictureSource(picture), alt: name, loading: "lazy" }),
    el("small", caption),
  );
}

function showPicture(preview, place) {
  const picture = preview.pictures[place];
  const step = (text, key, by) =>
    el(
      "button",
      { "data-key": key, disabled: !preview.pictures[place + by], onclick: () => showPicture(preview, place + by) },
      text,
    );
  showDialog(
    dotted(preview.name, picture.location),
    el("img", { src: pictureSource(picture), alt: preview.name }),
    preview.pictures.length > 1 && el(".between", step("Previous", "ArrowLeft", -1), step("Next", "ArrowRight", 1)),
  );
}

const LACKS = {
  later: "`gta-grader report OUT` adds what is not shown here.",
  gone: "This file has moved or changed since it was graded, so it is not shown.",
};
const absentNote = () =>
  el(
    "p.hint",
    overview.leftOut.length
      ? ["This page does not hold it. ", overview.leftOut.map((note) => [withCode(note), " "])]
      : "This page does not hold it.",
  );

function fileCard(file, preview, hasOthers) {
  const pictures = preview?.pictures ?? [];
  const text = () => el("pre", preview.text);
  return el(
    "section.card.file",
    el(
      "h3",
      file.name,
      el("small", dotted(fileSize(file.size), preview?.count && counted(preview.count, preview.unit))),
    ),
    pictures.length &&
      el(
        ".pages",
        pictures.map((picture) => thumbnail(preview, picture)),
      ),
    pictures.length &&
      preview.count > pictures.length &&
      el("p.hint", `${pictures.length} of the ${whole(preview.count)} are shown.`),
    hasOthers && !preview && el("p.hint", "Only the first files of a submission have previews."),
    preview?.note && el("p.hint", preview.note),
    preview?.lacks && el("p.hint", withCode(LACKS[preview.lacks])),
    preview?.text && (pictures.length ? fold("Its text", text) : text()),
  );
}

function workPane({ row, result, work }) {
  if (row.status === "missing") return el("p.empty", "Nothing was delivered.");
  const previews = new Map(work?.files?.map((preview) => [preview.name, preview]));
  const files = result.files.toSorted((a, b) => previews.has(b.name) - previews.has(a.name));
  return [
    !work && absentNote(),
    firstOf(files, 20, (some) => some.map((file) => fileCard(file, previews.get(file.name), previews.size))),
    work?.final && el("section.card.file", el("h3", "Final message"), el("pre", work.final)),
    work && !files.length && !work.final && el("p.empty", "There are no files and no final message."),
  ];
}
