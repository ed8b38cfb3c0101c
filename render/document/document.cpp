#include "render/document/document.hpp"

#include <fmt/format.h>

namespace render {

std::vector<Block> blocks_shown(const Passage& passage, std::size_t most_rows) {
  auto blocks = passage.blocks;
  if (!passage.may_be_abridged) return blocks;
  std::size_t longest = 0;
  const auto abridge = [&](auto& rows) {
    longest = std::max(longest, rows.size());
    rows.resize(std::min(rows.size(), most_rows));
  };
  for (auto& block : blocks) {
    if (auto* table = std::get_if<Table>(&block)) abridge(table->rows);
    if (auto* list = std::get_if<List>(&block)) abridge(list->items);
  }
  if (longest > most_rows) {
    blocks.emplace_back(Paragraph{fmt::format("These are {} of {}; `--format json` has all.", most_rows, longest),
                                  Paragraph::Role::note});
  }
  return blocks;
}

}  // namespace render
