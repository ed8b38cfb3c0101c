#pragma once

#include <string>

#include "model/forecast/usual_reboots.hpp"
#include "render/document/document.hpp"

namespace render {

// "a local program could attack the kernel"
std::string_view attack_text(model::Attack attack);

// "there is no rule for it"
std::string_view unexplained_text(model::Unexplained cause);

// Whole sentences on who could attack whom and through what, on what is not known, and on what is protected better.
std::string exposure_text(const model::Reboot& reboot);

// The same for the present flags. Nothing where they are proven to leave nothing open.
std::string present_exposure_text(const model::PresentExposure& present);

// One sentence for a headline, where they are not proven to leave nothing open.
std::string present_exposure_headline(const model::PresentExposure& present);

// A line for each flaw.
Cell exposure_cell(const model::Exposure& exposure);

}  // namespace render
