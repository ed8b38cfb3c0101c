#include <regex>

#include "base/text.hpp"
#include "base/utf8.hpp"
#include "render/html/html.hpp"
#include "render/terminal/terminal.hpp"
#include "support/catch.hpp"
#include "support/random.hpp"

namespace {

// It has every kind of block under every look, and takes each of its texts from `text`.
render::Document document_of_everything(const std::function<std::string()>& text) {
  using render::Chart;
  using enum render::Paragraph::Role;
  using enum render::Passage::Look;
  const auto row = [&] { return render::Row{text(), text(), text(), render::Tone::bad, 0.5}; };
  const auto table = [&](bool has_tall_cells) {
    return render::Table{{{text(), render::Align::left}, {text(), render::Align::right}},
                         {{{text()}, {text(), render::Tone::good}}},
                         has_tall_cells};
  };
  const Chart chart{.title = text(),
                    .x = {text(), 0, 1, {{0.5, text()}}},
                    .y_title = text(),
                    .plots = {{.legend = text(), .dots = {{0.5, 1}}}},
                    .shaded = Chart::Band{0, 1, text()},
                    .note = text()};
  render::Passage blocks{.blocks = {render::List{{text()}}, render::Definitions{{{text(), text()}}},
                                    render::Section{text(), {row(), row()}, text()}, table(false), table(true),
                                    render::Cards{{row(), text()}}, render::Charts{text(), {chart}}}};
  for (const auto role : {plain, note, answer, notice, byline})
    blocks.blocks.emplace_back(render::Paragraph{text(), role});
  render::Document document{text(), render::Tone::bad, {blocks}};
  for (const auto look : {major, minor, key, box, warning, folded, unfolded})
    document.passages.push_back({text(), {render::Paragraph{text()}}, look});
  return document;
}

// The bidi controls are spelt in two halves, or the compiler would take them to be meant for this file.
std::string hostile_text(Random& random) {
  static const std::vector<std::string> pieces{"\x1b[2J",
                                               "\x1b]0;title\a",
                                               "\r",
                                               "\n",
                                               "\t",
                                               "\b",
                                               "\x7f",
                                               std::string(1, '\0'),
                                               "\xc2\x9b",
                                               std::string{"\xe2\x80"} + "\xae",
                                               std::string{"\xe2\x81"} + "\xa6",
                                               "\u2028",
                                               "\xff",
                                               "\xe2\x80",
                                               "\xc0\xaf",
                                               "<script>",
                                               "</dd>",
                                               "\"",
                                               "'",
                                               "&",
                                               "<!--",
                                               "`--",
                                               "`",
                                               "{}",
                                               ",",
                                               "-",
                                               " ",
                                               "日本語"};
  std::string text;
  for (auto count = 1 + random.below(12); count > 0; --count) text += pieces[random.below(pieces.size())];
  return "x" + (random.one_in(3) ? random.damage(text) : text);
}

void check_lines_are_printable(std::string output) {
  std::ranges::replace(output, '\n', ' ');
  CHECK(output == base::to_printable(output));
}

// The characters that give a page its structure. A command in a sentence rightly adds an element.
std::string markup_of(const std::string& page) {
  static const std::regex rightly_added{"</?code>|&#[0-9]+;"};
  auto markup = std::regex_replace(page, rightly_added, "");
  std::erase_if(markup, [](char letter) { return !base::contains("<>\"'&", {&letter, 1}); });
  return markup;
}

render::Document document_of_one(render::Passage passage) { return {.passages = {std::move(passage)}}; }

}  // namespace

TEST_CASE("hostile text in any block cannot steer a terminal, or add to a page's markup") {
  const int seed = GENERATE(range(0, 40));
  CAPTURE(seed);
  Random random{seed};
  const auto hostile = document_of_everything([&] { return hostile_text(random); });

  check_lines_are_printable(render::to_terminal(hostile, false));
  static const std::regex own_colours{"\x1b\\[(0|1|31|32|33)m"};
  check_lines_are_printable(std::regex_replace(render::to_terminal(hostile, true), own_colours, ""));

  const auto page = render::to_page(hostile, hostile_text(random));
  check_lines_are_printable(page);
  static const auto harmless = markup_of(render::to_page(document_of_everything([] { return "x"; }), "x"));
  CHECK(markup_of(page) == harmless);
}

TEST_CASE("a line feed from outside cannot forge a line") {
  const auto text = render::to_terminal(document_of_everything([] { return "real\nforged"; }), false);
  const auto is_forged = [](std::string_view line) { return line.starts_with("forged"); };
  // The one is the second line of the tall cells, which stays in its columns.
  CHECK(std::ranges::count_if(base::lines(text), is_forged) == 1);
}

TEST_CASE("columns line up by what is shown, and not by the bytes that came") {
  const render::Table table{{{"Host", render::Align::left}, {"CPUs", render::Align::right}},
                            {{{"a\x80\x80"}, {"1"}}, {{"naïve"}, {"64"}}}};
  CHECK(render::to_terminal(document_of_one({.blocks = {table}}), false) ==
        "Host   CPUs\na\uFFFD\uFFFD       1\nnaïve    64\n");
}

TEST_CASE("a passage with nothing to show loses its title too") {
  const auto empty = document_of_one(
      {"Left out", {render::List{}, render::Paragraph{}, render::Section{"Load"}, render::Charts{"A note"}}});
  CHECK(render::to_terminal(empty, false).empty());
  CHECK(render::to_html(empty.passages).empty());

  const auto drawn = document_of_one({"Day by day", {render::Charts{"A note", {{.x = {"", 0, 1}}}}}});
  CHECK(render::to_terminal(drawn, false).empty());
  CHECK_THAT(render::to_html(drawn.passages), Contains("Day by day") && Contains("A note") && Contains("<svg"));
}

TEST_CASE("a long list is abridged only where it may be, and sooner on a terminal than on a page") {
  auto document = document_of_one({"Hosts", {render::List{std::vector<std::string>(300, "db")}}});
  CHECK(base::lines(render::to_terminal(document, false)).size() == 301);
  document.passages.front().may_be_abridged = true;
  CHECK(base::lines(render::to_terminal(document, false)).size() == 22);
  CHECK_THAT(render::to_terminal(document, false), Contains("These are 20 of 300"));
  CHECK_THAT(render::to_html(document.passages), Contains("These are 200 of 300"));
}
