#include "driver/plan/target.h"

#include <algorithm>

#include "boards/board_gpu.h"
#include "boards/needs.h"

namespace kettle {

std::string choose_target(const Request& request, const Directives& directives, const Board& board,
                          const Gpu* local) {
  if (!request.gpu.empty()) return request.gpu;
  if (!directives.gpus.empty()) return directives.gpus.front();
  const std::vector<std::string>& listed = board.spec.gpus;
  if (listed.empty()) return needs_of(board).blackwell ? "B200" : "";

  return std::ranges::max(listed, {}, [&](const std::string& name) {
    const auto gpu = find_board_gpu(name);
    const bool is_here = gpu && local && gpu->capability == Capability{local->major, local->minor};
    return std::tuple(is_here, gpu == default_board_gpu(), gpu.has_value());
  });
}

std::string choose_target(const Request& request, const Directives& directives,
                          const Board& board) {
  const bool is_open = request.gpu.empty() && directives.gpus.empty() && board.spec.gpus.size() > 1;
  const GpuSurvey survey = is_open && request.device != "cpu" ? survey_gpus() : GpuSurvey();
  return choose_target(request, directives, board,
                       survey.gpus.empty() ? nullptr : &survey.gpus.front());
}

}  // namespace kettle
