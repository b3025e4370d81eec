#include "store/etcd/compressed_batch.h"

#include "store/frame.h"

namespace berth::etcd {
namespace {

constexpr std::size_t kBatchFrameBytes = 4 << 20;

bool apply_writes(std::string_view writes, Records& records) {
  auto hint = records.end();  // Keys mostly come in order.
  while (!writes.empty()) {
    const auto write = frame::take_write(writes);
    if (!write) return false;
    const auto record = records.try_emplace(hint, std::string(write->key));
    if (write->value) record->second = *write->value;
    hint = write->value ? std::next(record) : records.erase(record);
  }
  return true;
}

}  // namespace

void CompressedBatch::add(std::string_view key, std::optional<std::string_view> value) {
  frame::append_write(frame_, {key, value});
  if (frame_.size() >= kBatchFrameBytes) close_frame();
}

void CompressedBatch::close_frame() {
  frame::compress_onto(bytes_, frame_, frame::Level::Small);
  raw_size_ += frame_.size();
  frame_.clear();
}

std::string CompressedBatch::finish() {
  if (!frame_.empty()) close_frame();
  return std::move(bytes_);
}

Result<std::size_t> CompressedBatch::unpack(std::string_view bytes, Records& records) {
  std::size_t raw_size = 0;
  for (std::string writes; !bytes.empty(); raw_size += writes.size()) {
    if (!frame::take_frame(bytes, writes) || !apply_writes(writes, records)) return invalid("it is damaged");
  }
  return raw_size;
}

}  // namespace berth::etcd
