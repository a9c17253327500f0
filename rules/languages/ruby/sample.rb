require "shop/order"

module Shop
  LIMIT = 64

  # Keeps the accounts.
  class Ledger < Book
    attr_reader :total

    sig { params(order: Order).void }
    def settle!(order)
      charge order
    end

    private def open? = total > 0

    class << self
      def empty
        new
      end
    end

    def self.load(path)
    end
  end
end

RSpec.describe Shop::Ledger do
  it "settles an order" do
    expect(subject.total).to eq 0
  end
end
