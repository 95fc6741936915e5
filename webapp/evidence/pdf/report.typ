#let data = json("report.json")

#let (ink, muted, rule) = (rgb("#1b2129"), rgb("#5b6573"), rgb("#d0d5dc"))
#let (red, amber, green, blue) = (rgb("#c0262d"), rgb("#8a5a00"), rgb("#19703f"), rgb("#235cc4"))
#let tones = (incident: red, clear: green, inconclusive: amber, answered: blue, confirmed: green, candidate: amber)
#let hatch = tiling(size: (4pt, 4pt), line(start: (0%, 100%), end: (100%, 0%), stroke: 0.5pt + muted))

#let small(body) = text(8.5pt, muted, body)
#let badge(word) = {
  let tone = tones.at(word, default: muted)
  box(outset: (y: 2.5pt), inset: (x: 3.5pt), radius: 2pt, fill: tone.lighten(90%), text(8.5pt, tone, strong(word)))
}
#let aside(tone, body) = block(width: 100%, inset: (x: 8pt, y: 6pt), stroke: (left: 2pt + tone), fill: tone.lighten(95%), body)
#let listing(columns, head, rows) = table(
  columns: columns,
  stroke: (top: 0.5pt + rule, rest: none),
  inset: (x, y) => (left: 0pt, right: 7pt, y: 5pt),
  table.header(..head.map(name => table.cell(stroke: none, small(name)))),
  ..rows.flatten().map(cell => if type(cell) == content and cell.func() == table.cell { cell } else {
    table.cell(breakable: false, text(9pt, cell))
  }),
  table.hline(stroke: 0.5pt + rule),
)
#let named(finding) = {
  let label = text(if finding.hazard and finding.standing != "dismissed" { red } else { ink }, strong(finding.label))
  label
  if finding.hazard { small[ (hazard)] }
  if finding.text != "" [ #finding.text]
}

#set document(title: data.plain_title)
#set text(font: ("Libertinus Serif", ..data.fonts), size: 10.5pt, fill: ink, hyphenate: false, top-edge: 0.7em)
#set par(leading: 0.6em)
#set page(
  paper: "a4",
  margin: (x: 20mm, top: 20mm, bottom: 22mm),
  footer: context small[
    VTO Analyst · Case #data.id #if data.redacted [· Redacted]
    #h(1fr) Page #counter(page).display("1 of 1", both: true)
  ],
)
#show heading: set block(above: 1.5em, below: 0.8em)
#show heading: set text(13pt)
// A word too wide for the narrowest column may break anywhere, or it would run off the page.
#show regex("[^\s\u{200b}]{14,}"): word => context {
  let breakable = word.text.clusters().chunks(4).map(array.join).join("\u{200b}")
  if measure(breakable).width > 44mm { breakable } else { word }
}

#small(smallcaps[Case report])
#v(-6pt)
#text(if data.title.clusters().len() > 70 { 15pt } else { 21pt }, strong(data.title))
#line(length: 100%, stroke: 1pt + ink)
#grid(columns: (auto, 1fr), column-gutter: 14pt, row-gutter: 6pt, ..data.facts.map(((name, fact)) => (text(muted, name), fact)).flatten())
#if data.redaction != "" { aside(amber)[#if data.redacted [*Redacted.*] #data.redaction] }

= Summary
#data.summary
#if data.remarks != "" { aside(blue)[#small[The exporter's remarks] \ #data.remarks] }

#for (place, question) in data.questions.enumerate() {
  block(above: 1.3em, below: 0.7em, sticky: true)[*Question #(place + 1).* #question.question]
  aside(tones.at(question.outcome, default: muted))[
    #block(sticky: true, below: 0.7em)[#badge(question.outcome) #small(question.caveat)]
    #question.answer
    #if question.findings != "" [\ #strong(question.findings)]
    \ #small(question.asked)
  ]
}

= Timeline
#for file in data.files.filter(file => file.duration_s > 0) {
  let bar(span, ..style) = {
    let width = calc.max((span.at(1) - span.at(0)) / file.duration_s, 0.004)
    place(dx: calc.min(span.at(0) / file.duration_s, 1 - width) * 100%, rect(width: width * 100%, ..style))
  }
  let shown = data.findings.filter(finding => finding.file_id == file.id and finding.standing != "dismissed")
  block(breakable: false, above: 1em, {
    text(9pt, file.name)
    block(above: 4pt, below: 4pt, width: 100%, height: 12pt, fill: luma(244), {
      for gap in file.gaps { bar(gap, height: 12pt, fill: hatch) }
      for finding in shown.filter(finding => not finding.hazard) { bar(finding.span_s, height: 12pt, fill: blue.transparentize(45%)) }
      for finding in shown.filter(finding => finding.hazard) { bar(finding.span_s, height: 7pt, fill: red) }
    })
    small(file.ends.join(h(1fr)))
  })
}
#if data.files.any(file => file.duration_s > 0) {
  let key(fill) = box(width: 12pt, height: 6pt, fill: fill)
  small[#key(red) hazard #h(8pt) #key(blue.transparentize(45%)) other finding #h(8pt) #key(hatch) examined by no question]
}

#if data.findings.len() == 0 [There are no findings.] else {
  listing(
    (auto, 23mm, 47mm, 1fr, auto),
    ([No.], [When], [Where], [What], [Standing]),
    data.findings.map(finding => (
      [#finding.number],
      if finding.time == "" { small[No clock] } else { finding.time },
      [#if finding.camera != "" [#finding.camera \ ]#finding.file \ #small(finding.span)],
      [#named(finding) \ #small(finding.history)],
      badge(finding.standing),
      // In a row of its own, which may run over the end of a page.
      ..if finding.note != "" {
        (table.cell(colspan: 5, stroke: none, inset: (left: 8mm, top: 0pt), text(9pt)[_Note:_ #finding.note]),)
      },
    )),
  )
  small[A _candidate_ is a likeness that no one has confirmed. What is _unreviewed_ rests on a model alone.]
}

#let pictured = data.findings.filter(finding => finding.picture != none)
#if pictured.len() > 0 [
  = Key frames
  #grid(columns: (1fr, 1fr), column-gutter: 6mm, row-gutter: 6mm, ..pictured.map(finding => block(breakable: false, {
    let width = calc.min(82mm, 62mm * finding.shape)
    block(width: width, height: width / finding.shape, below: 6pt, {
      image(finding.picture, width: 100%, height: 100%, fit: "stretch", alt: "Key frame of finding " + str(finding.number))
      for (x1, y1, x2, y2) in finding.boxes {
        let stroke = 1pt + if finding.hazard { rgb("#ff3b30") } else { rgb("#ffd60a") }
        place(top + left, dx: x1 * 100%, dy: y1 * 100%, rect(width: (x2 - x1) * 100%, height: (y2 - y1) * 100%, stroke: stroke))
      }
    })
    text(9pt)[*#finding.number.* #named(finding) #badge(finding.standing) \ #small[#finding.file #if finding.at != "" [at #finding.at]]]
  })))
]
#if data.unpictured > 0 {
  small[#data.unpictured of the findings have no key frame here. At most #data.most_pictures are shown, the confirmed ones and hazards first.]
}

= Not examined
The footage was examined only for what the questions asked.
#if data.gaps.len() == 0 [Nothing that they asked about was left out.] else {
  listing((55mm, auto, 1fr, auto), ([File], [Stretch], [What, and why], [Question]), data.gaps)
}

= Footage
#if data.files.len() == 0 [The case holds no files.]
#for file in data.files {
  block(breakable: false, above: 1em, text(9pt)[
    #strong(file.name) \ #file.facts
    // In parts that are each too short to be broken up, so that the hash can be copied and searched for.
    #if file.sha256 != "" [\ #small[SHA-256] #text(7.5pt, font: "DejaVu Sans Mono", file.sha256.clusters().chunks(8).map(part => box(part.join())).join())]
  ])
}

= Models used
#if data.models.len() == 0 [No question has run a model.] else {
  listing((auto, 1fr, 25mm), ([Role], [Model and revision], [Questions]), data.models)
}

#small[
  Verdicts are computed from the tools' results. Models make mistakes, a score is not a probability, and no face is recognised.
  #if data.has_escapes [A character that is invisible or has no glyph is written as its code point, in the form \[U+202E\].]
]
