using System.Linq;

namespace Shop
{
    /// <summary>Keeps the accounts.</summary>
    public sealed class Ledger : Book, IPayable
    {
        private const int Limit = 64;

        public Ledger(int size)
        {
        }

        public int Total { get; private set; }

#if TAX
        [Obsolete]
        public async Task<List<int>> Settle<T>(Order order)
        {
            return await Charge(order);
        }
#endif

        public bool IsOpen() => Total > 0;
    }

    public interface IPayable
    {
        void Pay(int cents);
    }

    public enum State { Open, Paid }

    public record Line(int Count);
}
