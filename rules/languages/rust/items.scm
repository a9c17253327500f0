(expression_statement . (_) @wrapped)

(function_item) @item.function
(function_signature_item) @item.function
(macro_definition) @item.function

(struct_item) @item.type
(union_item) @item.type
(type_item) @item.type
(enum_item) @item.enum

(const_item) @item.const
(static_item) @item.const
(use_declaration) @item.import

(impl_item type: (_) @name body: (_)? @body) @item.impl
(trait_item) @item.trait
(mod_item) @item.module
(macro_invocation macro: (_) @name (token_tree) @body) @item.macro-call
