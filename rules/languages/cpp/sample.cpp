#include <vector>

namespace shop {

using Orders = std::vector<int>;
enum class State { Open, Paid };

// Keeps the accounts.
class SHOP_EXPORT Ledger : public Book {
 public:
  explicit Ledger(int size);
  virtual ~Ledger() {}
  int total() const { return total_; }
  virtual Status Settle(const Order& order) = 0;

 private:
  int total_ GUARDED_BY(mutex_);
};

template <typename T>
T& largest(std::vector<T>& all) {
  Guard guard(mutex);
  return all.front();
}

Status Ledger::Settle(const Order& order) {
  return Charge(order);
}

extern "C" {
int shop_open(void);
}

}  // namespace shop

TEST(LedgerTest, Settles) {
  Ledger ledger(1);
}

class URL final : public Base {
  int port() const;
};
