#include "render/rollout/rollout.hpp"
#include "base/text.hpp"
#include "formats/quoting.hpp"
#include "render/html/html.hpp"
#include "render/terminal/terminal.hpp"
#include "render/words/numbers.hpp"
#include "support/catch.hpp"
#include "support/patched_fleet.hpp"

namespace {

std::string rollout_text(const model::gate::Rollout& rollout) {
  return base::join(base::words(render::to_terminal(render::rollout_document(rollout), false)), " ");
}

}  // namespace

TEST_CASE_METHOD(PatchedFleet, "a hold leads with the hosts that suffer, in its words and on its card") {
  is_grouped = GENERATE(false, true);
  add(3, patched(1.25, "db"));
  add(12, patched(1, "web"));
  add(4, {.role = "db"});
  add(6, {.role = "web"});
  const auto found = judge();
  const auto text = rollout_text(found);
  const auto answer = text.substr(0, text.find("What to do"));
  CHECK_THAT(answer, Catch::Matches(R"(Kernel 2 for db100 and 24 other hosts: hold [^%]* take 2\d% more CPU time .*)"));
  CHECK_THAT(answer, Contains(is_grouped ? R"(in the group "db")" : "in common is role=db"));
  const auto passages = render::rollout_document(found).passages;
  const auto card = std::get<render::Cards>(passages.at(2).blocks.at(0)).at(1).row;
  CHECK_THAT(answer, Contains(card.value.substr(1) + " more"));
}

TEST_CASE_METHOD(PatchedFleet, "lost hosts are told before the figure for the rest") {
  add(5, {.kernels = {{0, "2"}}, .gone = 0.02});
  add(4, patched());
  add(6, {});
  const auto text = rollout_text(judge());
  CHECK_THAT(text, Contains("wait 5 of the 9 patched hosts fell silent") && Contains("4 patched hosts that could be"));
  CHECK_THAT(text, Contains("last seen at 2026-01-09") && !Contains("Ask again at") && !Contains("Go ahead"));
  CHECK(std::get<render::Cards>(render::rollout_document(judge()).passages.at(2).blocks.at(0)).at(1).row.value == "5");
}

TEST_CASE_METHOD(PatchedFleet, "a wait gives the date to ask again, unless there are no controls left") {
  add(4, patched());
  SECTION("in the first hours") {
    until_day = 2.0 / 24;
    add(4, {});
    CHECK_THAT(rollout_text(judge()), Contains("Ask again at 2026-01-09 03:00 UTC."));
  }
  SECTION("five weeks on") {
    until_day = 35;
    CHECK_THAT(rollout_text(judge()),
               Contains("No host is left on the old kernel") && !Contains("too soon") && !Contains("Ask again"));
  }
}

TEST_CASE_METHOD(PatchedFleet, "with no count of work, a rollout does not speak of the same work") {
  has_load = false;
  add(5, patched(1.3));
  add(5, {});
  CHECK_THAT(rollout_text(judge()),
             Contains("over the same hours") && !Contains("same work") && !Contains("equal load"));
}

TEST_CASE("a long name is cut between two characters") {
  std::string name = "a";
  for (int count = 0; count < 120; ++count) name += "é";
  CHECK(formats::in_quotes(name) == "\"" + name.substr(0, 199) + "...\"");
  CHECK(formats::in_quotes(name.substr(0, 81)) == "\"" + name.substr(0, 81) + "\"");
  CHECK(formats::in_quotes(std::string(500, '\x80')).size() == 105);
}

TEST_CASE_METHOD(PatchedFleet, "the hosts that have only system time are named") {
  add(2, {.kernels = {{0, "2"}}, .has_user_time = false});
  add(8, patched());
  add(8, {});
  CHECK_THAT(rollout_text(judge()), Contains("2 of the 10 patched hosts can be compared only by system time") &&
                                        Contains(R"(They are "db100")") && Contains("Give user time"));
}

TEST_CASE_METHOD(PatchedFleet, "a cause recurs on two hosts and half of those that compared, and decides nothing") {
  const auto [with, without, words] = GENERATE(table<int, int, std::string>(
      {{3, 3,
        "On 3 of the 6 patched hosts that compared their profiles, a median of 3.0% more of the CPU time goes to "
        R"(the firewall, most often in "nft_do_chain", and that is not a mitigation.)"},
       {3, 4, "No cause recurs on the 7 patched hosts"},
       {1, 1, "No cause recurs on the 2 patched hosts"},
       {1, 0, "Only one patched host has compared"}}));
  using model::gate::HostCauses;
  const HostCauses firewall{{"firewall", {"nft_do_chain", 0.03, false}}};
  add(1, {.kernels = {{0, "2"}}, .causes = HostCauses{{"firewall", {"ipt_do_table", 0.2}}}});
  add(with - 1, {.kernels = {{0, "2"}}, .causes = firewall});
  add(without, {.kernels = {{0, "2"}}, .causes = HostCauses{}});
  add(8 - with - without, patched());
  add(8, {.causes = firewall});
  const auto found = judge();
  CHECK(found.outcome.decision() == model::gate::Decision::go);
  CHECK_THAT(rollout_text(found), Contains(words));
}

TEST_CASE_METHOD(PatchedFleet, "a cause that only the hurt hosts have is named as theirs") {
  using model::gate::HostCauses;
  const auto [is_mitigation, words] = GENERATE(table<std::optional<bool>, std::string>(
      {{true, "and that is a mitigation."}, {std::nullopt, "and it is not known whether that is a mitigation."}}));
  add(3, {.kernels = {{0, "2"}}, .cost = 1.25, .causes = HostCauses{{"pti", {"", 0.2, is_mitigation}}}});
  add(9, {.kernels = {{0, "2"}}, .causes = HostCauses{}});
  add(8, {});
  CHECK_THAT(rollout_text(judge()), Contains("On 3 of the 3 hurt hosts") && Contains(words) && !Contains("most often"));
  for (auto& member : members) member.causes.reset();
  CHECK_THAT(rollout_text(judge()), !Contains("What got dearer"));
}
