package stock

import "fmt"

// Shelf holds items.
type Shelf struct {
	count int
}

const Limit = 12

func (s *Shelf) Print() {
	var text = fmt.Sprint(s.count)
	fmt.Println(text)
}

func New() *Shelf {
	return &Shelf{}
}
