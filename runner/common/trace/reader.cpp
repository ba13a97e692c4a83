#include "trace/reader.hpp"

#include "trace/decoder.hpp"

namespace retrace {

TraceReader::TraceReader(const fs::path& path) : decoder_(std::make_unique<Decoder>(path)) {}
TraceReader::~TraceReader() = default;

const Call* TraceReader::next() { return decoder_->next(); }
const fs::path& TraceReader::path() const { return decoder_->path_; }
int TraceReader::version() const { return decoder_->version_; }
const std::map<std::string, std::string>& TraceReader::properties() const { return decoder_->properties_; }
bool TraceReader::was_cut() const { return decoder_->cut_; }
bool TraceReader::was_truncated() const { return decoder_->bytes_.was_cut(); }
double TraceReader::progress() const { return decoder_->bytes_.progress(); }
std::string TraceReader::describe(const Value& value) const { return value_text(value, decoder_->symbols_); }

}  // namespace retrace
