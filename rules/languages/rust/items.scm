(expression_statement . (_) @wrapped)

(function_item name: (_) @name body: (_) @body) @item.function
(function_signature_item name: (_) @name) @item.function
(macro_definition name: (_) @name) @item.function

(struct_item name: (_) @name body: (_)? @body) @item.type
(union_item name: (_) @name body: (_) @body) @item.type
(type_item name: (_) @name) @item.type
(enum_item name: (_) @name body: (_) @body) @item.enum

(const_item name: (_) @name) @item.const
(static_item name: (_) @name) @item.const
(use_declaration) @item.import

(impl_item type: (_) @name body: (_)? @body) @item.impl
(trait_item name: (_) @name body: (_) @body) @item.trait
(mod_item name: (_) @name body: (_)? @body) @item.module
(macro_invocation macro: (_) @name (token_tree) @body) @item.macro-call
