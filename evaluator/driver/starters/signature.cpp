#include "driver/starters/signature.h"

#include <algorithm>

#include "driver/machine/installation.h"
#include "driver/plan/python_scripts.h"
#include "driver/plan/task_files.h"
#include "support/error.h"
#include "support/temporary_folder.h"
#include "support/text.h"

namespace kettle {
namespace {

Operand read_operand(const Json& json) {
  using enum Operand::Kind;
  using Numbers = std::vector<std::int64_t>;
  const std::string kind = json.at("kind");
  Operand operand = {.kind = kind == "tensor"    ? Tensor
                             : kind == "integer" ? Integer
                             : kind == "real"    ? Real
                                                 : Other,
                     .name = json.at("name"),
                     .dtype = json.at("dtype"),
                     .shape = json.value("shape", Numbers()),
                     .strides = json.value("strides", Numbers()),
                     .value = json.value("value", ""),
                     .path = json.value("path", "")};
  if (const Json buffer = json.value("buffer", Json()); !buffer.is_null())
    operand.buffer = buffer.get<std::size_t>();
  for (const Json& size : json.value("sizes", Json::array())) {
    operand.sizes.push_back(size.is_null() ? "" : size.get<std::string>());
  }
  if (json.contains("sizes") && !operand.buffer) operand.strides.clear();
  return operand;
}

Signature read_signature(const Json& json) {
  Signature signature = {.returns = json.value("returns", ""),
                         .varies = json.value("varies", false),
                         .rule = json.value("rule", std::vector<std::string>()),
                         .problem = json.at("problem")};
  for (const Json& one : json.value("arguments", Json::array()))
    signature.arguments.push_back(read_operand(one));
  for (const Json& one : json.value("outputs", Json::array()))
    signature.outputs.push_back(read_operand(one));
  return signature;
}

Json request_for(const Board& board) {
  const TaskSpec& spec = board.spec;
  Json cases = Json::array();
  for (const std::string& line : spec.every_case()) {
    Json& fields = cases.emplace_back(Json::object());
    for (const auto& [name, argument] : parse_case(line, board.case_rules())) {
      fields[name] = std::visit([](const auto& value) { return Json(value); }, argument);
    }
  }
  const std::string built_in = spec.built_in ? spec.built_in->reference : "";
  const fs::path names = spec.built_in
                             ? installation().starters / (built_in + "_v2") / "starter_torch.py"
                             : fs::path(reference_file_name);
  return {{"built_in", built_in}, {"source", names}, {"cases", cases}};
}

/// A built-in reference is in the worker, which would need torch and a build. So what each gives
/// for its board's first test is on file.
std::optional<Signature> find_on_file(const Json& request) {
  const Json known = Json::parse(read_file(installation().task_specs / "signatures.json"));
  const auto entry = known.find(request.at("built_in").get<std::string>());
  if (entry == known.end() || entry->at("case") != request.at("cases").front()) return std::nullopt;
  return read_signature(*entry);
}

}  // namespace

bool Operand::is_row_major() const {
  std::int64_t packed = 1;
  for (std::size_t dim = strides.size(); dim-- > 0; packed *= shape[dim]) {
    if (shape[dim] > 1 && strides[dim] != packed) return false;
  }
  return true;
}

std::string Operand::summary() const {
  if (!is_tensor()) return fmt::format("{} {}", dtype, value);
  return fmt::format("{} {}{}", dtype, python_tuple(shape),
                     is_row_major() ? "" : ", strides " + python_tuple(strides));
}

bool Signature::is_output(std::size_t argument) const {
  return std::ranges::count(outputs, std::optional(argument), &Operand::buffer) > 0;
}

Signature find_signature(const Board& board, const ShowStatus& show_status) {
  if (!board.runs_natively()) return {.problem = "only its eval script can run it"};
  const Json wanted = request_for(board);
  if (const auto known = find_on_file(wanted)) return *known;
  fs::path worker;
  try {
    const TorchPackage torch = require_torch();
    if (board.spec.built_in) worker = get_worker(torch, HostKind::Python, show_status).folder;
  } catch (const UserError& error) {
    if (error.code() != ExitCode::NotRun) throw;
    return {.problem = error.what(), .is_machines_lack = true};
  }

  const TemporaryFolder folder;
  const TemporaryFolder scratch;
  if (!board.spec.built_in) write_task_files(board.spec, "", folder.path());
  const fs::path request = scratch.path() / "request.json";
  write_file(request, to_text(wanted));
  const auto describe_on = [&](const char* device) -> Json {
    try {
      return run_script("describe_task.py", {folder.path(), request, device, worker});
    } catch (const UserError& error) {
      if (error.code() == ExitCode::Interrupted) throw;
      return {{"problem", error.what()}};
    }
  };
  const Json without_data = describe_on("meta");
  if (!without_data.value("may_need_data", false)) return read_signature(without_data);
  const Json with_data = describe_on("cpu");
  return read_signature(with_data.contains("arguments") || !without_data.contains("arguments")
                            ? with_data
                            : without_data);
}

}  // namespace kettle
