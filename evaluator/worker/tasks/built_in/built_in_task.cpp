#include "worker/tasks/built_in/built_in_task.h"

#include <ATen/ops/empty_like.h>

#include <fmt/core.h>

#include "worker/tasks/built_in/references.h"

namespace kettle {
namespace {

/// Its batches are of one input.
class BuiltInWorkload final : public Workload {
 public:
  BuiltInWorkload(const Reference& reference, Submission& submission, at::Device device)
      : reference_(reference), submission_(submission), device_(device) {}

  void load_submission() override { submission_.load(); }

  void generate(std::span<const Arguments> batch) override {
    inputs_ = reference_.generate(reference_.validate(batch.front()), device_);
    submission_.bind(inputs_);
  }

  void copy_for_checker(std::span<const std::string> /*parts*/) override {
    checkers_copy_ = clone(inputs_);
  }
  void call() override { submission_.call(); }

  void call_on_clones() override {
    submission_.bind(clone(inputs_));
    submission_.call();
    submission_.bind(inputs_);
  }

  Footprint footprint() override {
    const std::int64_t buffer = bytes_in({inputs_.back()});
    return {.read = bytes_in(inputs_) - buffer, .written = buffer};
  }

  void drop_outputs() override { submission_.drop_output(); }
  void drop_checkers_copy() override { checkers_copy_.clear(); }

  void drop_everything() override {
    inputs_.clear();
    drop_checkers_copy();
    submission_.bind({});
    drop_outputs();
  }

 private:
  Verdict run_checker(std::size_t /*index*/, CheckMethod method) override {
    return reference_.check(checkers_copy_.empty() ? inputs_ : checkers_copy_, submission_.output(),
                            method);
  }

  const Reference& reference_;
  Submission& submission_;
  at::Device device_;
  Inputs inputs_;
  Inputs checkers_copy_;
};

Solved solve(const Reference& reference, const Inputs& inputs) {
  Inputs own = inputs;
  own.back() = at::empty_like(own.back());  // The reference may write there.
  return {inputs, reference.run_reference(own)};
}

/// Its answer is worked out at once, so the checker needs no copy of the inputs.
class BuiltInCase final : public Case {
 public:
  BuiltInCase(const Reference& reference, Submission& submission, Solved solved,
              bool is_stricter = false)
      : reference_(reference),
        submission_(submission),
        inputs_(std::move(solved.inputs)),
        expected_{std::move(solved.expected)},
        is_stricter_(is_stricter) {}

  const Inputs& tensors() const override { return inputs_; }
  Inputs tensors_for_one_call() override { return inputs_; }
  void bind(const Inputs& replacements) override { submission_.bind(replacements); }

  Judgement judge_last_call() override { return judge(submission_.output_tensors()); }

  Judgement judge(const Outputs& outputs) override {
    if (outputs.size() != 1) return {.verdict = Verdict::failure("it is no tensor")};
    if (is_stricter_ && !outputs[0].is_same_size(expected_[0])) {
      return {.verdict = Verdict::failure("its result only broadcasts to the right shape")};
    }
    const auto tolerance = is_stricter_ && reference_.stricter_tolerance
                               ? reference_.stricter_tolerance
                               : reference_.tolerance;
    return {
        {{outputs[0], expected_[0], tolerance ? std::optional(tolerance(inputs_)) : std::nullopt}}};
  }

  const Outputs& expected() override { return expected_; }

  Outputs expected_in_fp64() override {
    Inputs wide = inputs_;
    for (at::Tensor& input : wide) {
      if (input.is_floating_point()) input = input.to(at::kDouble);
    }
    return {reference_.unrounded ? reference_.unrounded(wide) : solve(reference_, wide).expected};
  }

  std::unique_ptr<Case> with_tensors(const Inputs& others) const override {
    return std::make_unique<BuiltInCase>(reference_, submission_, solve(reference_, others));
  }

  std::optional<at::ScalarType> buffer_dtype() const override {
    return inputs_.back().scalar_type();
  }

  std::vector<StricterCase> stricter_cases() const override {
    std::vector<StricterCase> cases;
    const auto add = [&](const std::string& data, Solved solved) {
      cases.push_back(
          {data, std::make_unique<BuiltInCase>(reference_, submission_, std::move(solved), true)});
    };
    add("this case's data", {clone(inputs_), expected_[0]});
    for (const auto& [name, make] : reference_.stricter_data) {
      Inputs others = clone(inputs_);
      others[0] =
          make(others[0].normal_(0, 1, seeded_generator({{"seed", 0}}, others[0].device())));
      add(fmt::format("{} data", name), solve(reference_, others));
    }
    return cases;
  }

 private:
  const Reference& reference_;
  Submission& submission_;
  Inputs inputs_;
  Outputs expected_;
  bool is_stricter_;
};

class BuiltInTask final : public Task {
 public:
  BuiltInTask(const Reference& reference, std::unique_ptr<Submission> submission, at::Device device)
      : reference_(reference), submission_(std::move(submission)), device_(device) {}

  Submission& submission() override { return *submission_; }

  std::unique_ptr<Workload> make_workload() override {
    return std::make_unique<BuiltInWorkload>(reference_, *submission_, device_);
  }

  std::unique_ptr<Case> make_case(const Arguments& arguments) override {
    const Values values = reference_.validate(arguments);
    auto solved =
        reference_.solve_quickly ? reference_.solve_quickly(values, device_) : std::nullopt;
    return std::make_unique<BuiltInCase>(
        reference_, *submission_,
        solved ? std::move(*solved) : solve(reference_, reference_.generate(values, device_)));
  }

 private:
  const Reference& reference_;
  std::unique_ptr<Submission> submission_;
  at::Device device_;
};

}  // namespace

std::unique_ptr<Task> make_built_in_task(const Reference& reference,
                                         std::unique_ptr<Submission> submission,
                                         at::Device device) {
  return std::make_unique<BuiltInTask>(reference, std::move(submission), device);
}

}  // namespace kettle
